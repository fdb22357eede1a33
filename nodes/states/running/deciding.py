"""What a function is given, and what it answers."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.kinds import Spec
from nodes.models import Asset
from nodes.states.running.world import Found, World, stand_in
from project.errors import Refused
from project.jobs.loop import Work
from project.networks.access import Access


@dataclass
class Scene:
    world: World
    access: Access
    name: str


@dataclass
class Change:
    subject: str
    deed: str
    """What follows "was" or "would be"."""
    action: str
    """In the audit trail."""
    old: Any
    new: Any
    act: Callable[[], Work[None]]
    coming: Sequence[Found] = ()
    going: Sequence[Found] = ()
    set_up: dict[str, Any] | None = None
    """For a new node, the arguments of `set_up`."""


Decision: TypeAlias = Change | str
"""A text says why nothing needs to change."""


def foreseen(lifecycle: Lifecycle, spec: Spec, name: str) -> Found:
    asset = stand_in(lifecycle, spec, name, uuid.uuid4().hex)
    return Found(lifecycle, asset, asset.outside_id)


def only(found: Sequence[Found], noun: str, name: str) -> Found | None:
    """A record whose thing has gone counts only where there is nothing else."""
    found = [each for each in found if each.exists] or found
    providers = sorted({each.provider.name for each in found})
    if len(providers) > 1:
        names = " and ".join(providers)
        raise Refused(f'There is a {noun} "{name}" on each of {names}. Name the provider.')
    if len(found) > 1:
        ids = ", ".join(each.id for each in found[:5])
        raise Refused(f'The provider {providers[0]} has several {noun}s called "{name}": {ids}.')
    return found[0] if found else None


def refuse_broken(found: Found, called: str) -> None:
    if found.asset.state in (Asset.State.FAILED, Asset.State.DELETING):
        how = "has failed" if found.asset.state == Asset.State.FAILED else "is partly removed"
        raise Refused(f"{called} on {found.provider} {how}. Remove it first.")
