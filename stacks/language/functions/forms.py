"""How a function's arguments must be written, and the builder for an ordinary function."""

from collections.abc import Callable
from typing import Any, TypeAlias

from project.documents.diagnostics import did_you_mean
from stacks.language.compiler import Builder, Compiler
from stacks.language.expressions import Call, Expression, Misuse, Site
from stacks.language.values import Value, kind_of

Form: TypeAlias = Callable[[Any], object]
"""Raises Misuse for arguments that are written wrongly."""


def listed(*names: str, optional: int = 0, more: bool = False) -> Form:
    usage = f"takes a list: [{', '.join(names)}{', …' if more else ''}]"

    def check(raw: Any) -> None:
        if type(raw) is not list or len(raw) < len(names) - optional:
            raise Misuse(usage)
        if len(raw) > len(names) and not more:
            raise Misuse(usage)

    return check


def keyed(*required: str, optional: tuple[str, ...] | None = None) -> Form:
    """A map with these keys. Unless `optional` lists the others, any other is let through."""

    def check(raw: Any) -> None:
        if type(raw) is not dict:
            raise Misuse(f"takes a map with {', '.join(required or optional or ())}")
        for key in raw if optional is not None else ():
            if key not in (known := (*required, *(optional or ()))):
                raise Misuse(f'has no argument "{key}".{did_you_mean(key, known)}')
        for key in required:
            if key not in raw:
                raise Misuse(f'needs the argument "{key}"')

    return check


def calls(
    function: Callable[..., Value], form: Form | None = None, *, scoped: bool = False
) -> Builder:
    def build(compiler: Compiler, site: Site, raw: Any) -> Expression:
        if form:
            form(raw)
        compile_ = compiler.arguments if form and type(raw) is list else compiler.compile
        return Call(site, function, compile_(raw, site.place), scoped)

    return build


def expect(value: Value, kind: type, role: str) -> Value:
    if not isinstance(value, kind):
        raise Misuse(f"needs {kind_of(kind())} as {role}, not {kind_of(value)}")
    return value


def whole_number(value: Value, role: str) -> int:
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise Misuse(f"needs a whole number as {role}") from None
