"""Leads from nodes and jobs to their stacks, which the layers below know only as a key."""

from collections.abc import Iterable
from typing import Any

from django import template

from project.networks.access import Access
from stacks.models import Stack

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
