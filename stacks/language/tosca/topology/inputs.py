"""Makes the stack's parameters of a topology's inputs."""

from functools import partial
from typing import Any, Final

from stacks.language.constraints import Constraint
from stacks.language.parameters import HEAT_CONVERTERS, Parameter, ParameterShape, looks_secret
from stacks.language.reading import words
from stacks.language.tosca.definitions.rules import Rule, Rules, default_of
from stacks.language.tosca.definitions.types import Fields
from stacks.language.tosca.topology.model import Input
from stacks.language.tosca.written import Shapes, Written

_KEYS: Final = (
    "type", "description", "required", "default", "value", "status", "constraints", "key_schema",
    "entry_schema", "metadata", "external-schema",
)  # fmt: skip
_SHAPES: Final[dict[str, ParameterShape]] = {
    **dict.fromkeys(("integer", "float"), "number"),
    **dict.fromkeys(("list", "map", "range"), "json"),
    "boolean": "boolean",
}


def read_input(shapes: Shapes, rules: Rules, name: str, written: Written) -> Input:
    fields = shapes.record(written, _KEYS, "an input")
    rule, default = rules.of(fields), default_of(fields)
    shape = _shape(rule, default)
    optional = default is None and "required" in fields and fields["required"].value is False
    choices = [each.value for word, each in rule.clauses if word == "valid_values"]
    offered = choices[-1] if choices and type(choices[-1]) is list and shape != "json" else ()
    parameter = Parameter(
        name,
        written.key,
        "string" if optional and shape != "json" else shape,
        partial(_convert, rules, fields, written, shape, optional),
        label=name,
        description=words(written.at("description").value),
        default="" if optional else None,
        choices=("", *offered) if optional and offered else tuple(offered),
        constraints=tuple(map(_unless_empty, rule.constraints) if optional else rule.constraints),
        secret=looks_secret(name, shape) or rule.type.is_a("tosca.datatypes.Credential"),
    )
    if default and default.is_call:
        shapes.unsupported(default.place, "An input's default cannot be computed.")
    elif default:
        parameter = shapes.with_default(parameter, *default, verify=True)
    return Input(parameter, rule, optional)


def _shape(rule: Rule, default: Written | None) -> ParameterShape:
    if rule.primitive:
        return _SHAPES.get(rule.primitive, "string")
    by_default = default is not None and isinstance(default.value, dict | list)
    return "json" if rule.type.properties or by_default else "string"


def _unless_empty(constraint: Constraint) -> Constraint:
    return constraint._replace(holds=lambda value: value == "" or constraint.holds(value))


def _convert(
    rules: Rules, fields: Fields, written: Written, shape: ParameterShape, optional: bool, raw: Any
) -> Any:
    if optional and raw == "":
        return raw
    primitive = rules.of(fields).primitive
    if primitive == "list" and isinstance(raw, str) and not raw.lstrip().startswith("["):
        raw = [item.strip() for item in raw.split(",")] if raw else []
    is_plain = shape == "string" and isinstance(raw, dict | list)
    value = raw if is_plain else HEAT_CONVERTERS[shape](raw)
    for _, demand in rules.faults(Written(value, written.place), fields):
        raise ValueError(demand)
    return value
