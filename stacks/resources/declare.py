"""Short ways to declare properties, and the few checks that several families share."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Final

from stacks.language.schema import Property, Shape
from stacks.language.values import Value
from stacks.resources.base import Instance, Invalid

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


def id_of(it: Instance, reference: str, kind: type) -> str:
    """The id, where the reference means a thing of this stack. Else the provider resolves it."""
    found = it.around.find(reference)
    return found.main.id if found and found.type.kind is kind else reference
