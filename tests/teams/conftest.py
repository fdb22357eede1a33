from tests.pages.visitor import admin, operator, viewer

__all__ = ["admin", "operator", "viewer"]
