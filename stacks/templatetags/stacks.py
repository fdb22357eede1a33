"""Leads from nodes and jobs to their stacks, which the layers below know only as a key."""

from collections.abc import Iterable
from typing import Any

from django import template

from nodes.models import Asset
from project.networks.access import Access
from stacks.models import Resource, Stack

register = template.Library()

ACTION_TONES = {"create": "good", "update": "busy", "delete": "bad", "retain": ""}


def _by_key(access: Access, keys: Iterable[str]) -> dict[str, Stack]:
    ids = {key.removeprefix("stack:") for key in keys if key.startswith("stack:")}
    stacks = access.network.stacks.filter(id__in=ids).only("name", "network")
    return {stack.key: stack for stack in stacks}


@register.filter
def as_stack(key: str, access: Access) -> Stack | None:
    return _by_key(access, [key]).get(key)


@register.filter
def with_stacks(nodes: Iterable[Any], access: Access) -> Iterable[Any]:
    stacks = _by_key(access, (node.owner for node in nodes))
    for node in nodes:
        node.stack = stacks.get(node.owner)
    return nodes


@register.filter
def with_replaced(nodes: Iterable[Any]) -> Iterable[Any]:
    """A node that was replaced stays beside its successor until the whole update has succeeded."""
    ids = {node.owner.removeprefix("stack:") for node in nodes if node.owner.startswith("stack:")}
    unsettled = Stack.objects.filter(id__in=ids).exclude(status__endswith="_COMPLETE")
    if keys := {stack.id: stack.key for stack in unsettled.only("id")}:
        held = [node.asset_id for node in nodes if node.owner in keys.values()]
        assets = Asset.objects.filter(id__in=held)
        resources = Resource.objects.filter(stack__in=keys, path__in=assets.values("label"))
        histories = resources.order_by().values_list("versions", flat=True)
        if old := {version["id"] for versions in histories for version in versions[:-1]}:
            memos = assets.values_list("id", "memo")
            replaced = {key for key, memo in memos if memo["version"] in old}
            for node in nodes:
                node.is_replaced = node.asset_id in replaced
    return nodes


@register.filter
def parents(path: str) -> list[str]:
    return path.split("/")[:-1]


@register.filter
def leaf(path: str) -> str:
    return path.rpartition("/")[2]


@register.filter
def action_tone(action: str) -> str:
    return ACTION_TONES.get(action, "warn")


@register.filter
def action_words(action: str) -> str:
    return action.replace("_", " ")
