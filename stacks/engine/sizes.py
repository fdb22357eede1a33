"""How large a scaling group is to be. Its version's `drawn` has `size` and `scaled_at`, and
`good`: the stack's last success, and the size that it had then."""

import time
from collections.abc import Mapping

from stacks.engine.diff import same
from stacks.engine.records import Records
from stacks.language.composites import SCALING_GROUP
from stacks.language.composites.scaling import starting_size
from stacks.language.scope import Definition
from stacks.language.values import is_known, revealed
from stacks.models import Stack
from stacks.resources.base import Instance


def size_of(definition: Definition, it: Instance, asked: Mapping[str, int]) -> int | None:
    """What was asked for, or else what it is, unless the template wants a new capacity.

    `asked` is by the group's path or id.
    """
    if definition.type != SCALING_GROUP:
        return None
    least, most, wanted = (
        revealed(it.marked.get(name)) for name in ("min_size", "max_size", "desired_capacity")
    )
    if not is_known([least, most, wanted]):
        return None
    size = starting_size(dict(it.marked))
    if wanted is None or same(it.before.get("desired_capacity"), wanted):
        size = it.drawn.get("size", size)
    return int(min(max(asked.get(definition.path, asked.get(it.id, size)), least), most))


def note_size(it: Instance, size: int, stack: Stack) -> None:
    drawn, success = it.drawn, str(stack.succeeded_at)
    if drawn.get("size", size) != size and drawn.get("good", [None])[0] != success:
        drawn["good"] = [success, drawn["size"]]
    drawn["size"] = size


def start_cooldown(it: Instance) -> None:
    it.drawn["scaled_at"] = time.time()


def good_sizes(records: Records, stack: Stack) -> dict[str, int]:
    """What a rollback restores. By id, since it may also undo a rename."""
    versions = (each for resource in records.resources.values() for each in resource.versions)
    noted = ((each["id"], *each["drawn"]["good"]) for each in versions if "good" in each["drawn"])
    return {key: size for key, success, size in noted if success == str(stack.succeeded_at)}
