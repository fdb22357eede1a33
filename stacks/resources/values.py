"""Types that only hold a value."""

from stacks.language.schema import Property, Schema
from stacks.resources.base import Answer, Instance, Type


class HeatValue(Type):
    predictable = True
    schema = Schema(
        "Gives a value a name, so that it is written once.",
        {
            "value": Property("any", required=True),
            "type": Property(
                "string", choices=("string", "number", "comma_delimited_list", "json", "boolean")
            ),
        },
        {"value": "The value."},
    )

    def answer(self, it: Instance) -> Answer:
        return it.id, {"value": it.marked.get("value")}


class Nothing(Type):
    predictable = True
    schema = Schema("Makes nothing. It takes any property, and every attribute is null.", open=True)
