"""Leads from nodes and jobs to their stacks, which the layers below know only as a key."""

from collections.abc import Iterable
from typing import Any

from django import template

from nodes.models import Asset
from project.networks.access import Access
from stacks.models import Resource, Stack

register = template.Library()

ACTION_TONES = {"create": "good", "update": "busy", "delete": "bad", "retain": ""}
DIFF_TONES = {("+++ ", "--- "): "idle", ("+",): "good", ("-",): "bad", ("@@",): "busy"}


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
        assets = Asset.objects.only("label", "memo").in_bulk(held)
        paths = {asset.label for asset in assets.values()}
        resources = Resource.objects.filter(stack__in=keys, path__in=paths)
        old = {version["id"] for each in resources for version in each.versions[:-1]}
        for node in nodes:
            asset = assets.get(node.asset_id)
            node.is_replaced = asset is not None and asset.memo["version"] in old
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


@register.filter
def diff_tone(line: str) -> str:
    return next((tone for starts, tone in DIFF_TONES.items() if line.startswith(starts)), "")
