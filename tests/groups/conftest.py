import pytest

from nodes.groups import actions, texts
from tests.pages.visitor import admin, operator, viewer

__all__ = ["admin", "operator", "viewer"]


@pytest.fixture
def add(yard):
    def add(name, *groups, provider="simulator", **fields):
        on, _ = yard.network.providers.get_or_create(name=provider, driver="simulator")
        node = yard.network.nodes.create(name=name, provider=on, **{"status": "running"} | fields)
        actions.join(node, groups)
        return node

    return add


@pytest.fixture
def put(yard):
    """Sets a layer from YAML. A name is a group's."""

    def put(owner, text):
        owner = actions.add(yard.access, owner) if isinstance(owner, str) else owner
        return actions.set_settings(yard.access, owner, texts.read_layer("s.yaml", text.encode()))

    return put
