"""OS::Heat::AutoScalingGroup: a group whose size is the stack's to remember."""

from typing import Final

from project.documents.diagnostics import Refusal
from project.documents.document import Place
from stacks.language.composites.groups import Group, Sample, copies
from stacks.language.definition import Definition, Resolved
from stacks.language.values import UNKNOWN, Value, is_known, revealed

_BOUNDS: Final = ("min_size", "desired_capacity", "max_size")


class ScalingGroup(Group):
    def attribute(self, path: list[Value], place: Place) -> Value:
        if not path:
            return {name: self.attribute([name], place) for name in ("current_size", "refs")}
        key, rest = revealed(path[0]), path[1:]
        if key == "current_size":
            return len(self.resources)
        if key not in ("outputs", "outputs_list"):
            return super().attribute(path, place)
        if not rest:
            raise Refusal(place.error(f'"{key}" needs the name of an attribute after it.'))
        by_member = self.of_each(rest, place)
        return by_member if key == "outputs" else list(by_member.values())


def starting_size(properties: dict[str, Value]) -> Value:
    return revealed(properties.get("desired_capacity", properties["min_size"]))


def expand_scaling_group(owner: Definition, resolved: Resolved) -> Group | None:
    properties, place = resolved.properties, owner.entry.properties.place
    bounds = [revealed(properties[name]) for name in _BOUNDS if name in properties]
    if is_known(bounds) and bounds != sorted(bounds):
        message = "min_size cannot exceed max_size, and desired_capacity must be between them."
        raise Refusal(place.error(message))
    member, run = properties["resource"], owner.scope.run
    if member is UNKNOWN or not is_known(member["type"]):
        return None
    if not is_known(bounds):
        return Sample(owner, copies(owner, "resource", member, ["0"]), []) if run.checking else None
    size = starting_size(properties) if resolved.size is None else resolved.size
    run.make_room(size, place / "max_size")
    return ScalingGroup(owner, copies(owner, "resource", member, list(map(str, range(size)))), [])
