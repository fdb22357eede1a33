"""Reads HOT's parameters and their groups."""

from dataclasses import replace
from functools import partial
from typing import Any, Final

from project.documents.document import Place
from stacks.language import constraints
from stacks.language.constraints import Constraint
from stacks.language.parameters import (
    HEAT_CONVERTERS,
    Parameter,
    ParameterGroup,
    ParameterShape,
    looks_secret,
)
from stacks.language.reading import Reader, words
from stacks.language.schema import Offer
from stacks.language.template import Template

_SHAPES: Final[dict[str, ParameterShape]] = {
    "string": "string",
    "number": "number",
    "boolean": "boolean",
    "comma_delimited_list": "list",
    "json": "json",
}
_KEYS: Final = (
    "type",
    "label",
    "description",
    "default",
    "hidden",
    "immutable",
    "constraints",
    "schema",
)
_FITS: Final = {
    "range": ("number",),
    "length": ("string", "list", "json"),
    "modulo": ("number",),
    "allowed_values": ("string", "number", "boolean", "list"),
    "allowed_pattern": ("string",),
    "custom_constraint": ("string", "number", "boolean", "list"),
}
_OFFERS: Final[dict[str, Offer]] = {
    "glance.image": "image",
    "nova.flavor": "flavor",
    "nova.keypair": "key",
    "neutron.network": "network",
    "neutron.subnet": "subnet",
    "nova.network": "network",
}


def read_parameter(
    reader: Reader, name: str, raw: dict[str, Any], place: Place, version: str
) -> Parameter:
    keys = (*_KEYS, "tags") if version >= "2018-03-02" else _KEYS
    reader.check_keys(raw, keys, place, "a key of a parameter in this version")
    reader.part(list, raw, "tags", place)
    type_name = str(raw.get("type", "string"))
    if type_name not in _SHAPES:
        hint = reader.findings.suggest(type_name, _SHAPES)
        reader.error(place / "type", f'"{type_name}" is not a type of parameter.{hint}')
    shape = _SHAPES.get(type_name, "string")
    parameter = Parameter(
        name,
        place,
        shape,
        HEAT_CONVERTERS[shape],
        label=words(raw.get("label")) or name,
        description=words(raw.get("description")),
        secret=bool(raw.get("hidden")) or looks_secret(name, shape),
        immutable=bool(raw.get("immutable")),
    )
    customs = []
    for index, item in enumerate(reader.part(list, raw, "constraints", place)):
        here = place / "constraints" / index
        kind = _kind(reader, item, here, shape, version)
        if kind == "custom_constraint":
            customs.append((item, here / kind))
        elif kind:
            parameter = _constrained(reader, parameter, kind, item, here)
    # Heat tests a default even when it is overridden, but not by custom constraints.
    parameter = reader.with_default(parameter, raw.get("default"), place / "default", verify=True)
    for item, here in customs:
        parameter = _with_custom(reader, parameter, item, here)
    return parameter


def _kind(reader: Reader, item: Any, place: Place, shape: str, version: str) -> str | None:
    item = reader.of_kind(dict, item, place)
    reader.check_keys(item, (*_FITS, "description"), place, "a constraint")
    kind = next((kind for kind in _FITS if kind in item), None)
    if kind is None:
        if set(item) <= {"description"}:
            reader.error(place, f"A constraint needs one of {', '.join(_FITS)}.")
    elif kind == "modulo" and version < "2017-02-24":
        reader.error(place.key(kind), "modulo needs heat_template_version 2017-02-24.")
    elif shape not in _FITS[kind]:
        reader.error(place.key(kind), f"{kind} does not apply to a {shape} parameter.")
    else:
        return kind
    return None


def _constrained(
    reader: Reader, parameter: Parameter, kind: str, item: dict[str, Any], place: Place
) -> Parameter:
    if kind == "allowed_pattern":
        make = partial(constraints.matching, item[kind], reader.clock, java=False)
    elif kind == "allowed_values":
        parameter = replace(parameter, choices=tuple(reader.part(list, item, kind, place)))
        make = partial(_allowed, parameter)
    else:
        keys = ("step", "offset") if kind == "modulo" else ("min", "max")
        bounds = reader.part(dict, item, kind, place)
        reader.check_keys(bounds, keys, place / kind, f"a key of {kind}")
        makers = {"range": constraints.in_range, "length": constraints.of_length}
        make = partial(makers.get(kind, constraints.modulo), *map(bounds.get, keys))
    made = reader.constraint(place / kind, make, item.get("description"))
    return replace(parameter, constraints=(*parameter.constraints, *made))


def _allowed(parameter: Parameter) -> Constraint:
    if parameter.shape == "list":
        return constraints.for_each_item(constraints.one_of(parameter.choices, lambda item: item))
    return constraints.one_of(parameter.choices, parameter.typed)


def _with_custom(
    reader: Reader, parameter: Parameter, item: dict[str, Any], place: Place
) -> Parameter:
    name = str(item["custom_constraint"])
    if name in constraints.CUSTOM:
        custom = constraints.CUSTOM[name]._replace(description=words(item.get("description")))
        return replace(parameter, constraints=(*parameter.constraints, custom))
    if name in _OFFERS:
        return replace(parameter, names=_OFFERS[name])
    if name in constraints.OF_A_CLOUD:
        reader.findings.add(place.warning(f"The constraint {name} is not checked here."))
    else:
        hint = reader.findings.suggest(name, [*constraints.CUSTOM, *constraints.OF_A_CLOUD])
        reader.error(place, f'"{name}" is not a custom constraint.{hint}')
    return parameter


def read_groups(reader: Reader, template: Template, data: dict[str, Any]) -> None:
    grouped = set()
    for index, item in enumerate(
        reader.of_kind(
            list, data.get("parameter_groups") or None, template.place / "parameter_groups"
        )
    ):
        place = template.place / "parameter_groups" / index
        group = reader.of_kind(dict, item, place)
        if not isinstance(group.get("parameters"), list):
            reader.error(place, 'A parameter group needs a list of "parameters".')
        names = reader.texts(group, "parameters", place)
        for position, name in enumerate(names):
            if name not in template.parameters:
                hint = reader.findings.suggest(name, template.parameters)
                reader.error(place / "parameters" / position, f'"{name}" is not a parameter.{hint}')
            elif name in grouped:
                reader.error(place / "parameters" / position, f'"{name}" is already in a group.')
            grouped.add(name)
        label, description = words(group.get("label")), words(group.get("description"))
        known = tuple(name for name in names if name in template.parameters)
        template.parameter_groups.append(ParameterGroup(label, description, known))
