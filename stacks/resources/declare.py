"""Short ways to declare properties, and the few checks that several families share."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Final

from nodes.drivers.kinds import Spec
from stacks.language.schema import Property, Shape
from stacks.language.values import Value
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type

text: Final = partial(Property, "string")
integer: Final = partial(Property, "integer")
flag: Final = partial(Property, "boolean")
texts: Final = partial(Property, "list", item=text())

SHOW: Final = frozenset({"show"})
"""Heat gives this attribute to each thing of a cloud: it holds OpenStack's own record."""


def records(about: str, keys: Mapping[str, Property], **flags: Any) -> Property:
    return Property("list", about, item=Property("map", keys=keys), **flags)


def unsupported(why: str, **shapes: Shape) -> dict[str, Property]:
    return {name: Property(shape, unsupported=why) for name, shape in shapes.items()}


def harmless(note: str, **shapes: Shape) -> dict[str, Property]:
    return {name: Property(shape, harmless=note) for name, shape in shapes.items()}


def renamed(name: str, older: str, about: str, **flags: Any) -> dict[str, Property]:
    """Neither is marked `replaces`, or a change of spelling alone would make a new resource."""
    return {
        name: text(f"{about} Another makes a new resource.", **flags),
        older: text(f"An older spelling of `{name}`.", **flags),
    }


def only(it: Instance, name: str, value: Value, why: str) -> None:
    """For a property that is supported at one value, the one that asks for nothing."""
    if it.properties.get(name, value) != value:
        raise Invalid(name, why, unsupported=True)


def either(given: Mapping[str, Any], *spellings: str, within: str = "") -> Any:
    """The value under whichever of the names is used, or None."""
    used = [name for name in spellings if given.get(name)]
    if len(used) > 1:
        raise Invalid(within or used[1], f"Give {used[0]} or {used[1]}, not both.")
    return given[used[0]] if used else None


def needed(it: Instance, *spellings: str) -> Any:
    """For what a schema cannot call required, since there is more than one way to give it."""
    if (value := either(it.properties, *spellings)) is None:
        raise Invalid(spellings[0], f"Give {' or '.join(spellings)}.")
    return value


def zone_of(it: Instance) -> str:
    """A provider that has no zones is in the first of those that Fn::GetAZs lists."""
    return it.main.facts.get("zone") or it.main.spec.get("zone") or f"{it.around.region}a"


def id_of(it: Instance, reference: str, kind: type[Spec]) -> str:
    """The id, where the reference means a thing of this stack. Else the provider resolves it."""
    found = it.around.find(reference, kind)
    return found.main.id if found else reference


class Link(Type):
    """Each field of its spec is the property that `sources` names, and each attribute its id."""

    def parts(self, it: Instance) -> Parts:
        assert self.kind
        fields = {field: it.properties.get(name) or None for field, name in self.sources.items()}
        yield MAIN, self.kind.model_validate(fields)

    def answer(self, it: Instance) -> Answer:
        return it.main.id, dict.fromkeys(self.schema.attributes, it.main.id)
