"""Moves resources into a scaling group's template, and mends the references that then cross."""

from typing import Any

from stacks.language.tosca.topology.model import Node
from stacks.language.tosca.translation.draft import Draft
from stacks.language.tosca.translation.sheet import (
    Call,
    Resource,
    Sheet,
    attribute,
    present,
    rewritten,
    target_of,
)
from stacks.language.tosca.written import Written


def move_into_group(draft: Draft, group: Resource, owners: set[Node]) -> None:
    outer, inner = draft.sheet, Sheet(group.place, "Scaling template")
    for name in [name for name, each in outer.resources.items() if each.owner in owners]:
        inner.resources[name] = outer.resources.pop(name)
    passed: dict[str, Any] = {}

    def from_outside(call: Call) -> Any:
        target = target_of(call)
        if "get_param" in call:
            inner.parameters[target], passed[target] = (
                outer.parameters[target],
                Call(get_param=target),
            )
        elif target not in inner.resources:
            name = _name_for(call, outer.parameters)
            is_list = call.get("get_attr", [])[1:2] == ["outputs_list"]
            inner.parameters[name] = Written({"type": "json" if is_list else "string"}, group.place)
            passed[name] = call
            return Call(get_param=name)
        return call

    def from_inside(call: Call) -> Any:
        target = target_of(call)
        if "get_param" in call or target not in inner.resources:
            return call
        inner.outputs[name := _name_for(call, {})] = Written({"value": call}, group.place)
        return attribute(group.name, "outputs_list", name)

    for each in inner.resources.values():
        each.properties = rewritten(each.properties, from_outside)
        group.depends_on += (name for name in each.depends_on if name not in inner.resources)
        each.depends_on = [name for name in each.depends_on if name in inner.resources]
    for each in outer.resources.values():
        each.properties = rewritten(each.properties, from_inside)
        each.depends_on = [group.name if n in inner.resources else n for n in each.depends_on]
    outer.outputs = rewritten(outer.outputs, from_inside)
    file = draft.whole.nest(draft.prefix + group.owner.name, inner)
    group.properties["resource"] = present(type=file, properties=passed or None)


def _name_for(call: Call, taken: dict[str, Written]) -> str:
    (argument,) = call.values()
    name = "_".join(map(str, argument)) if type(argument) is list else f"{argument}_id"
    while name in taken:
        name += "_"
    return name
