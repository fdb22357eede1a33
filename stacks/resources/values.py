"""Types that only hold a value."""

from collections.abc import Callable, Mapping
from typing import Final

from stacks.language.scalars import to_number
from stacks.language.schema import Property, Schema
from stacks.language.values import UNKNOWN, Value, kind_of, revealed, secret_if, unmarked
from stacks.resources.base import Answer, Instance, Invalid, Type
from stacks.resources.declare import SHOW, text


def _text(value: Value) -> str:
    if not isinstance(value, str | int):
        raise ValueError
    return str(value)


def _boolean(value: Value) -> bool:
    if not isinstance(value, bool | str) or str(value).lower() not in ("true", "false"):
        raise ValueError
    return str(value).lower() == "true"


def _exactly(shape: type) -> Callable[[Value], Value]:
    """Unlike a parameter, a value is never parsed from text into a list or a map."""

    def keep(value: Value) -> Value:
        if not isinstance(value, shape):
            raise ValueError
        return value

    return keep


# For each type: how a value becomes one, and what null becomes.
_TYPES: Final[Mapping[str, tuple[Callable[[Value], Value], Value]]] = {
    "string": (_text, ""),
    "number": (to_number, 0),
    "comma_delimited_list": (_exactly(list), []),
    "json": (_exactly(dict), {}),
    "boolean": (_boolean, False),
}


class HeatValue(Type):
    predictable = True
    schema = Schema(
        "Gives a value a name, so that it is written once.",
        {
            "value": Property("any", "The value.", required=True),
            "type": text("What the value must be.", choices=tuple(_TYPES)),
        },
        {"value": "The value."},
        SHOW,
    )

    def check(self, it: Instance) -> None:
        self.answer(it)

    def answer(self, it: Instance) -> Answer:
        return it.id, {"value": _typed(it.marked.get("value"), revealed(it.marked.get("type")))}


def _typed(marked: Value, type_name: Value) -> Value:
    value, is_secret = unmarked(marked)
    if type_name is None:
        return marked
    if value is UNKNOWN or type_name is UNKNOWN:
        return UNKNOWN
    convert, empty = _TYPES[type_name]
    try:
        return secret_if(is_secret, empty if value is None else convert(value))
    except ValueError:
        message = f"The value is {kind_of(value)} that does not fit the type {type_name}."
        raise Invalid("value", message) from None


class Nothing(Type):
    predictable = True
    schema = Schema("Makes nothing. It takes any property, and every attribute is null.", open=True)
