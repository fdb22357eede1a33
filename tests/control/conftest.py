from tests.pages.visitor import operator

__all__ = ["operator"]
