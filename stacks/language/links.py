"""Finds what each resource needs, before anything is evaluated, and puts them in order."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from project.documents.diagnostics import Diagnostic, LimitReached, Refusal, Severity
from project.documents.document import Place
from stacks.language.expressions import Constant, Expression
from stacks.language.template import Field
from stacks.language.values import UNKNOWN, Unknown, Value, revealed

if TYPE_CHECKING:
    from stacks.language.definition import Definition
    from stacks.language.scope import Scope


class Links:
    def __init__(self, scope: "Scope") -> None:
        self.scope = scope
        self.needs: set[str] = set()
        self.forgiving = False
        """In Heat, an output is merely null if a parameter, id or nested output is not there."""
        self._taken: bool | Unknown = True

    def follow(self, expression: Expression, *, taken: bool | Unknown) -> None:
        """A branch that is not taken makes no dependency. Only CloudFormation's is checked."""
        if taken is False and not self.scope.checks_every_branch:
            return
        outer = self._taken
        self._taken = taken if outer is True or taken is False else outer
        expression.link(self)
        self._taken = outer

    def fault(self, diagnostic: Diagnostic) -> None:
        if self._taken is not True and self.scope.template.dialect.name == "hot":
            diagnostic = replace(diagnostic, severity=Severity.WARNING)
        self.scope.run.findings.add(diagnostic)

    def truth(self, condition: Field | None) -> bool | Unknown:
        try:
            return True if condition is None else self.scope.conditions.truth(condition)
        except Refusal as refusal:
            self._take_in(refusal)
            return UNKNOWN

    def name(self, expression: Expression, place: Place) -> Value:
        """The name of a resource, which may be computed from parameters."""
        if type(expression) is Constant:
            return expression.constant
        outer, self.needs = self.needs, set()
        expression.link(self)
        inner, self.needs = self.needs, outer
        if inner:
            self.fault(place.error("A resource's name cannot come from another resource."))
        return self._attempt(expression)

    def parameter(self, expression: Expression) -> None:
        if not self.forgiving:
            self._attempt(expression)

    def resource(
        self, marked: Value, place: Place, *, optional: bool = False
    ) -> "Definition | None":
        scope, name = self.scope, revealed(marked)
        found = scope.declared.get(name) if type(name) is str else None
        if found is None:
            if name is not UNKNOWN and not scope.incomplete:
                self.fault(scope.absence(marked, place))
        elif found.enabled is not False:
            if self._taken is not False:
                self.needs.add(name)
        elif self._taken is True and not optional:
            self.fault(scope.absence(marked, place))
        return found

    def attribute(self, resource: "Definition", name: Expression, place: Place) -> None:
        value = name.constant if type(name) is Constant else self._attempt(name)
        fault = resource.attribute_fault(value, place)
        if self.forgiving and resource.found.template:
            return
        if fault and (self._taken is not False or fault.severity is Severity.ERROR):
            self.fault(fault)

    def _attempt(self, expression: Expression) -> Value:
        try:
            return expression.value(self.scope)
        except Refusal as refusal:
            self._take_in(refusal)
            return UNKNOWN

    def _take_in(self, refusal: Refusal) -> None:
        if isinstance(refusal, LimitReached):
            raise refusal
        for diagnostic in refusal.diagnostics if self._taken is not False else ():
            self.fault(diagnostic)


def in_order(
    definitions: Mapping[str, "Definition"],
) -> tuple[dict[str, "Definition"], list[Diagnostic]]:
    """Each after what it needs, and otherwise as written; and a finding for each cycle."""
    ordered: dict[str, Definition] = {}
    cycles: list[Diagnostic] = []
    for start, first in definitions.items():
        if ordered.keys() >= first.needs:
            ordered[start] = first
            continue
        trail = {start: iter(sorted(first.needs))}
        while trail:
            name = next(reversed(trail))
            need = next((each for each in trail[name] if each not in ordered), None)
            if need is None:
                ordered[name] = definitions[name]
                trail.popitem()
            elif need not in trail:
                trail[need] = iter(sorted(definitions[need].needs))
            elif len(cycles) < 20:
                cycles.append(definitions[need].entry.place.error(_cycle(trail, need)))
    return ordered, cycles


def _cycle(trail: Iterable[str], start: str) -> str:
    names = list(trail)
    names = [*names[names.index(start) :], start]
    if len(names) > 20:
        names[10:-5] = [f"({len(names) - 15} more)"]
    return f"There is a circular dependency: {' → '.join(names)}."
