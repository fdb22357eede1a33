"""Reads a group's update policy: how many members at a time, and how long between them."""

from typing import NamedTuple

from stacks.language.values import Value, is_known, revealed
from stacks.resources.base import Invalid

_POLICIES = {"CREATE": ("batch_create",), "UPDATE": ("rolling_update", "rolling_updates")}


class Pace(NamedTuple):
    batch: int
    pause: float


def pace_of(update_policy: Value, verb: str) -> Pace | None:
    policies = revealed(update_policy)
    for name in _POLICIES[verb]:
        if (policy := policies.get(name)) is not None and is_known(policy):
            try:
                pace = Pace(
                    int(policy.get("max_batch_size", 1)), float(policy.get("pause_time", 0))
                )
            except (AttributeError, TypeError, ValueError):
                pace = Pace(0, 0)
            if pace.batch < 1 or not 0 <= pace.pause <= 3600:
                wanted = "a max_batch_size of 1 or more, and a pause_time from 0 to 3600"
                raise Invalid("", f"The policy {name} takes {wanted}.")
            return pace
    return None
