"""Compiled expressions. Unknown and secret values pass through functions here, and only here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final, NamedTuple

from project.documents.diagnostics import Diagnostic, LimitReached, Refusal, Severity
from project.documents.document import Place
from stacks.language.limits import PastLimit
from stacks.language.values import UNKNOWN, Value, revealed, secret_if

if TYPE_CHECKING:
    from stacks.language.links import Links
    from stacks.language.scope import Scope

ABSENT: Final = object()
"""What AWS::NoValue and a two-part `if` give. The list or map around it leaves it out."""


class Misuse(Exception):
    """A function cannot work with its arguments. Only `detail` may quote them."""

    def __init__(self, message: str, detail: str = "", severity: Severity = Severity.ERROR) -> None:
        super().__init__(message)
        self.detail = detail
        self.severity = severity

    def sentence(self, function: str, *, secret: bool = False) -> str:
        text = f"{function} {self}" + (f": {self.detail}" if self.detail and not secret else "")
        return text if text.endswith((".", "?")) else f"{text}."


class Invalid(Refusal):
    """A fault that Heat finds before it deploys, so it does not merely make an output null."""


class Site(NamedTuple):
    """Where a function is called, and by which name."""

    name: str
    place: Place


class Expression:
    __slots__ = ()

    def evaluate(self, scope: "Scope") -> Value:
        raise NotImplementedError

    def parts(self) -> Iterable["Expression"]:
        return ()

    def link(self, links: "Links") -> None:
        """Reports the resources that evaluating will read, and the faults that it would meet."""
        for part in self.parts():
            if type(part) is not Constant:
                part.link(links)

    def value(self, scope: "Scope") -> Value:
        """Evaluates in a place where nothing can be left out."""
        value = self.evaluate(scope)
        return None if value is ABSENT else value


@dataclass(slots=True)
class Constant(Expression):
    constant: Value

    def evaluate(self, scope: "Scope") -> Value:
        return self.constant

    def link(self, links: "Links") -> None:
        pass


@dataclass(slots=True)
class ListOf(Expression):
    items: Sequence[Expression]

    def evaluate(self, scope: "Scope") -> Value:
        return [value for item in self.items if (value := item.evaluate(scope)) is not ABSENT]

    def parts(self) -> Iterable[Expression]:
        return self.items


class Arguments(ListOf):
    """A list whose items keep their positions."""

    __slots__ = ()

    def evaluate(self, scope: "Scope") -> Value:
        return [item.value(scope) for item in self.items]


@dataclass(slots=True)
class MapOf(Expression):
    items: dict[str, Expression]

    def evaluate(self, scope: "Scope") -> Value:
        return {
            key: value
            for key, item in self.items.items()
            if (value := item.evaluate(scope)) is not ABSENT
        }

    def parts(self) -> Iterable[Expression]:
        return self.items.values()


@dataclass(slots=True)
class Broken(Expression):
    """A fault that counts only if its branch is taken, as in Heat."""

    diagnostic: Diagnostic

    def evaluate(self, scope: "Scope") -> Value:
        raise Refusal(self.diagnostic)

    def link(self, links: "Links") -> None:
        links.fault(self.diagnostic)


@dataclass(slots=True)
class Unproven(Expression):
    """A call that may be `Broken`. That is slow to find out, so it waits for the first use."""

    call: Expression
    fault: Callable[[], Diagnostic | None]

    def evaluate(self, scope: "Scope") -> Value:
        return self._proven().evaluate(scope)

    def parts(self) -> Iterable[Expression]:
        return (self._proven(),)

    def _proven(self) -> Expression:
        return Broken(fault) if (fault := self.fault()) else self.call


@dataclass(slots=True)
class Call(Expression):
    """Applies a function that knows nothing of marks."""

    site: Site
    function: Callable[..., Value]
    argument: Expression
    scoped: bool = False
    """The function takes the scope and its place after its argument."""

    def evaluate(self, scope: "Scope") -> Value:
        name, place = self.site
        argument = self.argument.value(scope)
        found = scope.measure(argument, place, kept=False)
        if found.unknown:
            return UNKNOWN
        if found.secret:
            scope.run.on_secret(argument)
            argument = revealed(argument)
        try:
            result = (
                self.function(argument, scope, place) if self.scoped else self.function(argument)
            )
        except Misuse as fault:
            message = fault.sentence(name, secret=found.secret)
            raise Refusal(Diagnostic(fault.severity, place.position, message)) from None
        except PastLimit as fault:
            raise LimitReached(place.error(f"{name}: {fault}")) from None
        scope.measure(result, place)
        return secret_if(found.secret and result is not ABSENT, result)

    def parts(self) -> Iterable[Expression]:
        return (self.argument,)
