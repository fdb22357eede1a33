"""Types that only hold a value."""

from collections.abc import Mapping
from typing import Final

from stacks.language.properties import to_shape
from stacks.language.schema import Property, Schema, Shape
from stacks.language.values import revealed
from stacks.resources.base import Answer, Instance, Invalid, Type
from stacks.resources.declare import text

_SHAPES: Final[Mapping[str, Shape]] = {
    "string": "string",
    "number": "number",
    "comma_delimited_list": "list",
    "json": "map",
    "boolean": "boolean",
}


class HeatValue(Type):
    predictable = True
    schema = Schema(
        "Gives a value a name, so that it is written once.",
        {
            "value": Property("any", "The value.", required=True),
            "type": text(
                "What the value must be fit for. It is not converted.", choices=tuple(_SHAPES)
            ),
        },
        {"value": "The value."},
    )

    def check(self, it: Instance) -> None:
        """As for a property, and unlike a parameter, text is never read as a list or a map."""
        if "type" in it.marked and (shape := _SHAPES.get(revealed(it.marked["type"]))):
            try:
                to_shape(shape, it.marked.get("value"))
            except ValueError as fault:
                raise Invalid("value", f"The value {fault}.") from None

    def answer(self, it: Instance) -> Answer:
        return it.id, {"value": it.marked.get("value")}


class Nothing(Type):
    predictable = True
    schema = Schema("Makes nothing. It takes any property, and every attribute is null.", open=True)
