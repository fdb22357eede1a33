"""Changes the size of a scaling group: by a number, by a policy, or by a policy's URL."""

import json
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from project.documents.diagnostics import did_you_mean
from project.errors import Conflict, Refused
from project.networks.access import Access
from project.networks.models import Role
from stacks import actions
from stacks.engine.request import Request
from stacks.language.composites import SCALING_GROUP
from stacks.language.values import revealed
from stacks.models import SignalHandle, Stack
from stacks.resources import scaling_policies as policies
from stacks.signals.inbox import NoSuchHandle, digest


@dataclass(frozen=True)
class Policy:
    id: str
    path: str
    given: Mapping[str, Any]

    @property
    def adjustment(self) -> str:
        return policies.ADJUSTMENTS[self.given["adjustment_type"]]

    @property
    def words(self) -> str:
        spellings = {
            policies.CHANGE: "{:+g}",
            policies.EXACT: "to {:g}",
            policies.PERCENT: "{:+g}%",
        }
        return spellings[self.adjustment].format(self.given["scaling_adjustment"])

    def size_after(self, size: int) -> int:
        """A percentage rounds toward zero, but never to no change."""
        amount = self.given["scaling_adjustment"]
        if self.adjustment != policies.PERCENT:
            return int(amount) + (size if self.adjustment == policies.CHANGE else 0)
        change = abs(size * amount / 100)
        step = max(int(change) or math.ceil(change), self.given.get("min_adjustment_step", 0))
        return size + int(math.copysign(step, amount))


@dataclass(frozen=True)
class Group:
    path: str
    size: int
    least: int
    most: int
    cooldown: float
    scaled_at: float
    policies: list[Policy] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "resource": self.path,
            "size": self.size,
            "min_size": self.least,
            "max_size": self.most,
            "policies": {each.path: each.words for each in self.policies},
        }


def groups_of(stack: Stack) -> list[Group]:
    """Those that have been made."""
    rows = stack.resources.filter(type__in=(SCALING_GROUP, policies.TYPE))
    current = [(row, version) for row in rows for version in row.versions[-1:] if version["done"]]
    groups, found = {}, []
    for row, version in current:
        given, drawn = revealed(version["declared"]["properties"]), version["drawn"]
        if row.type == policies.TYPE:
            found.append(Policy(version["id"], row.path, given))
        elif "size" in drawn:
            bounds, cooldown = (given["min_size"], given["max_size"]), given.get("cooldown", 0)
            groups[version["id"]] = Group(
                row.path, drawn["size"], bounds[0], bounds[1], cooldown, drawn.get("scaled_at", 0)
            )
    for policy in found:
        if group := groups.get(policy.given["auto_scaling_group_id"]):
            group.policies.append(policy)
    return list(groups.values())


def request_scale(stack: Stack, path: str, size: int | None = None) -> Request:
    """`path` is that of a group, with a size, or that of a policy."""
    if stack.in_progress:
        raise Conflict(f"The stack {stack} is being changed. Scale it when that has ended.")
    if stack.failed:
        raise Refused(f"The stack {stack} has failed. Retry it or roll it back first.")
    group, policy = _find(stack, path)
    if (size is None) == (policy is None):
        raise Refused("A policy takes no size." if policy else "Give the group's new size.")
    if policy:
        size = min(max(policy.size_after(group.size), group.least), group.most)
    assert size is not None
    if not group.least <= size <= group.most:
        raise Refused(f"{group.path} has from {group.least} to {group.most} members.")
    if size == group.size:
        raise Conflict(
            f"{group.path} stays at {size}. Its bounds are {group.least} and {group.most}."
        )
    cooldown = policy.given.get("cooldown", group.cooldown) if policy else group.cooldown
    if (left := group.scaled_at + cooldown - time.time()) > 0:
        raise Conflict(f"{group.path} is cooling down for another {math.ceil(left)} s.")
    request = actions.request_repair(stack)
    request.sizes, request.note = {group.path: size}, f"{group.path} from {group.size} to {size}"
    return request


def _find(stack: Stack, path: str) -> tuple[Group, Policy | None]:
    known = {
        (policy or group).path: (group, policy)
        for group in groups_of(stack)
        for policy in (None, *group.policies)
    }
    if path not in known:
        hint = did_you_mean(path, known)
        raise Refused(f'The stack has no scaling group or policy "{path}".{hint}')
    return known[path]


def signal(token: str, body: bytes) -> dict[str, Any]:
    """What a policy's URL does. Nobody sees its plan: it may replace nothing, nor destroy data."""
    handle = SignalHandle.objects.filter(token_digest=digest(token)).first()
    known = (each for group in groups_of(handle.stack) for each in group.policies) if handle else ()
    policy = next((each for each in known if handle and each.id == str(handle.id)), None)
    if handle is None or policy is None:
        raise NoSuchHandle("There is no such policy.")
    if (state := _alarm_state(body)) != "alarm":
        return {"message": "The alarm is not sounding, so nothing changes.", "state": state}
    request = request_scale(handle.stack, policy.path)
    request.unattended = request.rollback_on_failure = True
    access = Access(handle.stack.network, Role.OPERATOR, "(scaling policy)")
    return {"message": "Scaling.", "job": str(actions.deploy(access, request).id)}


def _alarm_state(body: bytes) -> str:
    """Aodh and Alertmanager call the same URL when an alarm ends."""
    with suppress(ValueError, AttributeError, RecursionError):
        told = json.loads(body)
        state = str(told.get("current") or told.get("state") or told.get("status") or "alarm")
        return state.lower().replace("firing", "alarm")[:50]
    return "alarm"
