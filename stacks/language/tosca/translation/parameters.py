"""A topology's inputs as the parameters of HOT."""

from collections.abc import Iterator
from typing import Any, Final

from stacks.language.tosca.definitions.normative import BUILT_IN
from stacks.language.tosca.definitions.scalars import GIBIBYTE, size_in
from stacks.language.tosca.topology.model import Input
from stacks.language.tosca.translation.functions import SIZE
from stacks.language.tosca.translation.sheet import present
from stacks.language.tosca.written import Written
from stacks.language.values import UNKNOWN, Value, is_secret, revealed, secret_if

_BOUNDS: Final = {
    "greater_or_equal": ("range", ("min",), 0),
    "greater_than": ("range", ("min",), 1),
    "less_or_equal": ("range", ("max",), 0),
    "less_than": ("range", ("max",), -1),
    "length": ("length", ("min", "max"), 0),
    "min_length": ("length", ("min",), 0),
    "max_length": ("length", ("max",), 0),
}


def hot_value(declared: Input, value: Value) -> Value:
    """Sizes are whole GiB, as a volume wants them."""
    plain = revealed(value)
    if declared.rule.primitive != SIZE or plain in (None, "", UNKNOWN):
        return value
    return secret_if(is_secret(value), size_in(GIBIBYTE, plain))


def hot_parameter(declared: Input, default: Value) -> Written:
    parameter, is_size = declared.parameter, declared.rule.primitive == SIZE
    shape: str = "number" if is_size else parameter.shape
    if declared.optional and not is_size:
        shape = {"integer": "number", "float": "number", "boolean": "boolean"}.get(
            declared.rule.primitive, shape
        )
    entry = present(type=shape, description=parameter.description)
    if default is not None and default is not UNKNOWN and not is_secret(default):
        entry["default"] = hot_value(declared, default)
    if parameter.secret:
        entry["hidden"] = True
    constraints = [] if is_size else list(_constraints(declared, shape))
    return Written(entry | present(constraints=constraints), parameter.place)


def _constraints(declared: Input, shape: str) -> Iterator[dict[str, Any]]:
    """Those that HOT can express. Stackyard has already checked the values against all."""
    primitive = declared.rule.primitive
    is_comparable = primitive in ("string", "integer", "float", "boolean")
    for word, (argument, place) in declared.rule.clauses:
        if place.document.file == BUILT_IN:
            continue
        kind, keys, offset = _BOUNDS.get(word, ("", (), 0))
        is_number = type(argument) in (int, float)
        if is_number and (shape == "number" if kind == "range" else kind and shape != "number"):
            yield {kind: dict.fromkeys(keys, argument + (offset if primitive == "integer" else 0))}
        elif word == "in_range" and shape == "number" and type(argument) is list:
            bounds = zip(("min", "max"), argument, strict=False)
            yield {"range": {key: each for key, each in bounds if each != "UNBOUNDED"}}
        elif word in ("equal", "valid_values") and is_comparable:
            yield {"allowed_values": argument if word == "valid_values" else [argument]}
        elif word == "pattern" and shape == "string":
            # Heat takes the first match, so "a|ab" would refuse "ab".
            yield {"allowed_pattern": f"(?:{argument})$" if "|" in str(argument) else argument}
