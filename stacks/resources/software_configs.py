"""The configs that a software deployment can run."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from nodes.software.tools import OPTIONS, OUTPUT_NAME
from stacks.language.schema import Property, Schema
from stacks.language.values import LATER, Value
from stacks.resources.base import Answer, Instance, Invalid
from stacks.resources.configs import Config
from stacks.resources.declare import flag, records, text, texts

_NAMED: Final = {
    "name": text("Its name.", required=True),
    "description": text("What it is."),
    "type": text(
        "It says what is meant. The value is passed as it is.",
        choices=("String", "Number", "CommaDelimitedList", "Json", "Boolean"),
    ),
}
_CONTRACT: Final = {
    "inputs": records(
        "What a deployment may give it. Undeclared inputs are passed on too.",
        {
            **_NAMED,
            "default": Property("any", "For when the deployment gives no value."),
            "replace_on_change": flag("Another value makes a new deployment.", default=False),
        },
        replaces=True,
    ),
    "outputs": records(
        "What a run may write to the file `$heat_outputs_path.NAME`.",
        {**_NAMED, "error_output": flag("Writing it fails the deployment.", default=False)},
        replaces=True,
    ),
    "options": Property("map", "For its tool.", replaces=True),
}
_GROUP: Final = {"group": text(f"The tool that runs it: {', '.join(OPTIONS)}.", replaces=True)}


class Piece(NamedTuple):
    """What a config has for one action."""

    group: str
    config: Any
    options: dict[str, Any]


class Deployable(Config):
    def check(self, it: Instance) -> None:
        for each in it.properties.get("outputs", ()):
            if each["name"] != LATER and not OUTPUT_NAME.fullmatch(each["name"]):
                message = "An output's name ends a file's: it takes letters, digits and _ . : -"
                raise Invalid("outputs", message)

    def piece(self, it: Instance, action: str, actions: Sequence[str]) -> Piece | None:
        """`actions` are those that the deployment names."""
        given = it.properties
        if action not in actions:
            return None
        group = given.get("group", "").removeprefix("Heat::Ungrouped")
        return Piece(group, given.get("config", ""), given.get("options", {}))

    def ingredients(self, it: Instance) -> Value:
        return it.marked.get("config", "")

    def compose(self, ingredients: Value) -> str:
        return str(ingredients)


class SoftwareConfig(Deployable):
    schema = Schema(
        "A text, for a software deployment, a server's user data or a MIME part.",
        {"config": text("The text.", replaces=True), **_GROUP, **_CONTRACT},
        {"config": "The text."},
    )


class StructuredConfig(Deployable):
    schema = Schema(
        "A config that is written as data, such as a playbook or one play.",
        {"config": Property("any", "The data.", replaces=True), **_GROUP, **_CONTRACT},
        {"config": "The data."},
    )

    def answer(self, it: Instance) -> Answer:
        return it.id, {"config": it.marked.get("config")}


class SoftwareComponent(Deployable):
    schema = Schema(
        "A config for each action. It decides the actions, and its `options` are by tool.",
        {
            "configs": records(
                "The configs.",
                {
                    "actions": texts("When it runs.", default=["CREATE", "UPDATE"]),
                    "config": text("The text."),
                    "tool": text(f"One of {', '.join(OPTIONS)}.", required=True),
                },
                required=True,
                replaces=True,
            ),
            **_CONTRACT,
        },
        {"configs": "The property `configs`."},
    )

    def check(self, it: Instance) -> None:
        super().check(it)
        named = Counter(name for each in it.properties["configs"] for name in {*each["actions"]})
        for action in (name for name, count in named.items() if count > 1 and name != LATER):
            raise Invalid("configs", f"Only one of the configs can have the action {action}.")

    def piece(self, it: Instance, action: str, actions: Sequence[str]) -> Piece | None:
        for each in it.properties["configs"]:
            if action in each["actions"]:
                options = it.properties.get("options", {}).get(each["tool"]) or {}
                if not isinstance(options, dict):
                    raise Invalid("config", f"The options for {each['tool']} must be a map.")
                return Piece(each["tool"], each.get("config", ""), options)
        return None

    def answer(self, it: Instance) -> Answer:
        return it.id, {"configs": it.marked["configs"]}
