"""Conditions: true, false or not yet known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from project.documents.document import Place
from stacks.language.compiler import Builder, Compiler
from stacks.language.expressions import ABSENT, Constant, Expression, Misuse, Site
from stacks.language.functions.forms import expect, listed
from stacks.language.scalars import aws_text
from stacks.language.template import Field
from stacks.language.values import UNKNOWN, Value

if TYPE_CHECKING:
    from stacks.language.links import Links
    from stacks.language.scope import Scope


@dataclass(slots=True)
class Choice(Expression):
    condition: Field
    if_true: Expression
    if_false: Expression

    def evaluate(self, scope: "Scope") -> Value:
        truth = scope.conditions.truth(self.condition)
        if truth is UNKNOWN:
            return UNKNOWN
        return (self.if_true if truth else self.if_false).evaluate(scope)

    def parts(self) -> Iterable[Expression]:
        return self.if_true, self.if_false

    def link(self, links: "Links") -> None:
        truth = links.truth(self.condition)
        links.follow(self.if_true, taken=truth)
        links.follow(self.if_false, taken=truth if truth is UNKNOWN else not truth)


@dataclass(slots=True)
class Junction(Expression):
    """Gives `then` as soon as one operand is `decisive`, and otherwise the opposite."""

    operands: Sequence[Field]
    decisive: bool
    then: bool

    def evaluate(self, scope: "Scope") -> Value:
        result: Value = not self.then
        for operand in self.operands:
            truth = scope.conditions.truth(operand)
            if truth is self.decisive:
                return self.then
            if truth is UNKNOWN:
                result = UNKNOWN
        return result


def condition(compiler: Compiler, raw: Any, place: Place) -> Field:
    """A condition's name, a boolean or a function that gives one."""
    names = compiler.names.conditions
    if compiler.dialect.aws and isinstance(raw, str) and raw not in names:
        message = f'"{raw}" is not a condition.{compiler.findings.suggest(raw, names)}'
        return Field(compiler.fault(place.error(message)), place)
    return compiler.conditions.field(raw, place)


def condition_at(compiler: Compiler, raw: dict[str, Any], key: str, place: Place) -> Field | None:
    return None if raw.get(key) is None else condition(compiler, raw[key], place / key)


def choice(*, optional_else: bool = False) -> Builder:
    form = listed("condition", "value if true", "value if false", optional=int(optional_else))

    def build(compiler: Compiler, site: Site, raw: Any) -> Expression:
        form(raw)
        if_false = compiler.compile(raw[2], site.place / 2) if len(raw) == 3 else Constant(ABSENT)
        test = condition(compiler, raw[0], site.place / 0)
        return Choice(test, compiler.compile(raw[1], site.place / 1), if_false)

    return build


def junction(*, decisive: bool, then: bool, least: int = 2, more: bool = True) -> Builder:
    form = listed(*["condition"] * least, more=more)

    def build(compiler: Compiler, site: Site, raw: Any) -> Expression:
        form(raw)
        operands = [condition(compiler, item, site.place / index) for index, item in enumerate(raw)]
        return Junction(operands, decisive, then)

    return build


def negation(compiler: Compiler, site: Site, raw: Any) -> Expression:
    if raw is None:
        raise Misuse("takes a condition")
    return Junction([condition(compiler, raw, site.place)], decisive=True, then=False)


def named_condition(compiler: Compiler, site: Site, raw: Any) -> Expression:
    operand = condition(compiler, expect(raw, str, "its argument"), site.place)
    return Junction([operand], decisive=True, then=True)


def equals(arguments: list[Value]) -> bool:
    return bool(arguments[0] == arguments[1])


def _as_text(value: Value) -> Value:
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return "" if value is None else aws_text(value)


def equals_as_text(arguments: list[Value]) -> bool:
    return equals(_as_text(arguments))


def _texts(value: Value) -> set[str]:
    items = _as_text(value if isinstance(value, list) else [value])
    return {expect(item, str, "each member") for item in items}


def has_member(arguments: list[Value]) -> bool:
    return _texts(arguments[1]) <= _texts(arguments[0])


def members_within(arguments: list[Value]) -> bool:
    return _texts(arguments[0]) <= _texts(arguments[1])
