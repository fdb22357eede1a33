"""Turns a document's values into expressions, by a dialect's table of functions."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, TypeAlias

from project.documents.diagnostics import Diagnostic, Findings, LimitReached
from project.documents.document import Path, Place
from stacks.language.dialect import Dialect
from stacks.language.expressions import (
    Arguments,
    Broken,
    Constant,
    Expression,
    ListOf,
    MapOf,
    Misuse,
    Site,
    Unproven,
)
from stacks.language.limits import PastLimit
from stacks.language.query_text import QueryText
from stacks.language.template import Field, Mention
from stacks.language.values import UNKNOWN

Builder: TypeAlias = Callable[["Compiler", Site, Any], Expression | None]
"""Makes the expression for one call. None means that the call is plain data after all."""

RAIN: Final = 'This is a directive of the tool Rain. Upload what "rain pkg" makes of the file.'
_NESTED: Final = (dict, list)


@dataclass(slots=True)
class Names:
    """What the template declares."""

    parameters: Collection[str] = ()
    resources: Collection[str] = ()
    conditions: Collection[str] = ()
    mappings: Collection[str] = ()


@dataclass(slots=True)
class Compiler:
    root: Place
    dialect: Dialect
    findings: Findings
    names: Names
    functions: Mapping[str, Builder]
    mentions: list[Mention]
    query_text: QueryText
    for_conditions: "Compiler | None" = None
    """None in the compiler that is itself for conditions."""
    deferred: list[Diagnostic] = field(default_factory=list)
    unproven: list[Unproven] = field(default_factory=list)

    @property
    def conditions(self) -> "Compiler":
        return self.for_conditions or self

    def compile(self, raw: Any, place: Place) -> Expression:
        return (type(raw) in _NESTED and self._computed(raw, place.path)) or Constant(raw)

    def field(self, raw: Any, place: Place) -> Field:
        return Field(self.compile(raw, place), place)

    def arguments(self, raw: list[Any], place: Place) -> Arguments:
        return Arguments(
            [
                self.compile(item, place / index) if type(item) in _NESTED else Constant(item)
                for index, item in enumerate(raw)
            ]
        )

    def is_call(self, raw: Any) -> bool:
        return type(raw) is dict and len(raw) == 1 and next(iter(raw)) in self.functions

    def fault(self, diagnostic: Diagnostic) -> Expression:
        """CloudFormation refuses a fault anywhere; Heat only in a branch that is taken."""
        if self.dialect.name == "hot":
            self.deferred.append(diagnostic)
            return Broken(diagnostic)
        self.findings.add(diagnostic)
        return Constant(UNKNOWN)

    def _computed(self, raw: Any, path: Path) -> Expression | None:
        """The expression for a list or map, or None if it holds no function."""
        is_map = type(raw) is dict
        if is_map and len(raw) == 1 and (call := self._call(raw, path)):
            return call
        computed = {}
        for key, item in raw.items() if is_map else enumerate(raw):
            if type(item) in _NESTED and (part := self._computed(item, (*path, key))):
                computed[key] = part
        if not computed:
            return None
        if is_map:
            return MapOf({key: computed.get(key) or Constant(item) for key, item in raw.items()})
        return ListOf([computed.get(index) or Constant(item) for index, item in enumerate(raw)])

    def _call(self, raw: dict[str, Any], path: Path) -> Expression | None:
        ((name, argument),) = raw.items()
        build = self.functions.get(name)
        if build is None and not (self.dialect.aws and name.startswith(("Fn::", "Rain::"))):
            return None
        place = Place(self.root.document, (*path, name))
        if "Rain::" in name:
            return self.fault(place.unsupported(RAIN))
        if build is None:
            hint = self.findings.suggest(name, self.functions)
            return self.fault(place.error(f'"{name}" is not a function.{hint}'))
        try:
            return build(self, Site(name, place), argument)
        except Misuse as fault:
            return self.fault(Diagnostic(fault.severity, place.position, fault.sentence(name)))
        except PastLimit as fault:
            raise LimitReached(place.error(f"{name}: {fault}")) from None
