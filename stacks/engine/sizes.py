"""How large a scaling group is to be. Its version's `drawn` has `size` and `scaled_at`."""

import time
from collections.abc import Mapping

from stacks.engine.diff import same
from stacks.language.composites import SCALING_GROUP
from stacks.language.composites.scaling import starting_size
from stacks.language.scope import Definition
from stacks.language.values import is_known, revealed
from stacks.resources.base import Instance


def size_of(definition: Definition, it: Instance, asked: Mapping[str, int]) -> int | None:
    """What was asked for, or else what it is, unless the template wants a new capacity."""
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
    return int(min(max(asked.get(definition.path, size), least), most))


def note_size(it: Instance, size: int, was_asked: bool) -> None:
    it.drawn["size"] = size
    if was_asked:
        it.drawn["scaled_at"] = time.time()
