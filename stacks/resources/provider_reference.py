"""What each driver makes of each type, read from its handlers."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from nodes.drivers import DRIVERS, driver_class
from nodes.drivers.contract import Handler
from nodes.drivers.kinds import Spec
from stacks.resources import TYPES
from stacks.resources.base import Type

Handlers = Mapping[str, Handler[Any]]


def handlers_by_driver() -> dict[str, Handlers]:
    """By the driver's label. A driver that is only made calls nobody, so it needs no settings."""
    classes = {entry.label: driver_class(name) for name, entry in DRIVERS.items()}
    return {
        label: driver("0" * 32, driver.settings_class.model_construct()).handlers
        for label, driver in sorted(classes.items())
    }


def standing(kind: type[Spec], handlers: Handlers) -> str:
    if (handler := handlers.get(kind.kind)) is None:
        return "absent"
    return "notional" if handler.makes_nothing else "real"


def shortfalls(handlers: Handlers) -> Iterator[tuple[str, list[str], list[str], str]]:
    """For each type that has any: the properties that can stop a plan, those that can have no
    effect, and what the plan says of every such resource."""
    for name, each in TYPES.items():
        if each.kind and (handler := handlers.get(each.kind.kind)):
            asked = each.kind.model_fields.keys() - each.kind.hints
            refused = _sources(each, asked - handler.honours - handler.harmless.keys())
            ignored = _sources(each, asked & handler.harmless.keys())
            if refused or ignored or handler.note:
                yield name, refused, ignored, handler.note


def _sources(each: Type, fields: Iterable[str]) -> list[str]:
    return sorted({each.sources[field] for field in fields if field in each.sources})
