"""The conditions of one scope, each evaluated once and only when it is asked for."""

from typing import TYPE_CHECKING, Final

from project.documents.diagnostics import LimitReached, Refusal
from project.documents.document import Place
from stacks.language.template import Field
from stacks.language.values import UNKNOWN, Unknown, kind_of, shown, unmarked

if TYPE_CHECKING:
    from stacks.language.scope import Scope

_LONGEST_CHAIN: Final = 100


class Conditions:
    """A condition on a secret tells one bit of it, and that bit is not marked: otherwise
    "is a password given?" would hide every value that depends on the answer."""

    def __init__(self, scope: "Scope") -> None:
        self._scope = scope
        self._known: dict[str, bool | Unknown] = {}
        self._asking: list[str] = []

    def truth(self, condition: Field) -> bool | Unknown:
        marked = condition.expression.value(self._scope)
        value = unmarked(marked)[0]
        if isinstance(value, bool | Unknown):
            return value
        if value is None and not self._scope.template.dialect.aws:
            return True  # Heat reads null as "no condition".
        defined = self._scope.body.conditions
        if isinstance(value, str) and value in defined:
            return self.named(value, condition.place)
        hint = self._scope.run.findings.suggest(value, defined) if isinstance(marked, str) else ""
        raise Refusal(condition.place.error(f"{shown(marked)} is not a condition.{hint}"))

    def named(self, name: str, place: Place) -> bool | Unknown:
        if name in self._known:
            return self._known[name]
        if name in self._asking:
            cycle = " → ".join([*self._asking[self._asking.index(name) :], name])
            raise Refusal(place.error(f"These conditions depend on each other: {cycle}."))
        self._asking.append(name)
        try:
            self._known[name] = self._evaluate(name)
        except Refusal:
            if self._scope.run.checking:  # Once is enough.
                self._known[name] = UNKNOWN
            raise
        finally:
            self._asking.pop()
        return self._known[name]

    def _evaluate(self, name: str) -> bool | Unknown:
        expression, place = self._scope.body.conditions[name]
        too_deep = f"Conditions are nested deeper than the limit of {_LONGEST_CHAIN} levels."
        if len(self._asking) > _LONGEST_CHAIN:
            raise LimitReached(place.error(too_deep))
        try:
            value = unmarked(expression.value(self._scope))[0]
        except RecursionError:
            raise LimitReached(place.error(too_deep)) from None
        if isinstance(value, bool | Unknown):
            return value
        raise Refusal(
            place.error(f'The condition "{name}" gives {kind_of(value)}, not true or false.')
        )
