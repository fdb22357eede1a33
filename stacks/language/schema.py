"""How a resource type tells the language what it accepts and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from stacks.language.values import Value

Shape: TypeAlias = Literal["string", "integer", "number", "boolean", "list", "map", "any"]
Offer: TypeAlias = Literal["", "image", "flavor", "key", "network", "subnet", "external"]


@dataclass(frozen=True, slots=True)
class Property:
    shape: Shape
    help: str = ""
    required: bool = False
    default: Value = None
    choices: tuple[Value, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    item: "Property | None" = None
    """What a list holds, or the values of a map with free keys."""
    keys: "Mapping[str, Property] | None" = None
    """The keys of a map that has a fixed set of them."""
    replaces: bool = False
    """A change makes a new resource."""
    secret: bool = False
    unsupported: str = ""
    """The property is real, but giving it a value stops a deploy, for this reason."""
    harmless: str = ""
    """The property is accepted and has no effect, which the plan notes in these words."""
    names: Offer = ""
    """The value names something that the provider offers, so a form can list the choices."""


@dataclass(frozen=True, slots=True)
class Schema:
    help: str
    properties: Mapping[str, Property] = field(default_factory=dict)
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Each attribute, with a line on what it holds."""
    unsupported_attributes: frozenset[str] = frozenset()
    open: bool = False
    """Any property and any attribute is accepted."""
    open_attributes: bool = False
    """It has further attributes, which each resource tells for itself."""
    policies: frozenset[str] = frozenset({"Delete", "Retain"})
