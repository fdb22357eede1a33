"""The yaql function. yaql bounds neither time, nor patterns, nor a single large result, so each
of its library's functions runs behind a guard."""

import collections.abc
import itertools
import json
import math
import re
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from datetime import datetime
from functools import cache, lru_cache, partial, wraps
from typing import TYPE_CHECKING, Any, Final

import regex
import yaql
from yaql.language import contexts, conventions, exceptions
from yaql.standard_library import strings

from project.documents.document import Place
from stacks.language import limits
from stacks.language.compiler import Compiler
from stacks.language.expressions import Call, Expression, Misuse, Site
from stacks.language.functions.forms import expect, keyed
from stacks.language.limits import PastLimit, check_size
from stacks.language.patterns import compile_pattern, timed
from stacks.language.values import Value

if TYPE_CHECKING:
    from stacks.language.scope import Scope

_LONGEST_EXPRESSION: Final = 50_000
_LARGEST_BITS: Final = 4096
_PARSER_LOCK: Final = threading.Lock()
_DEADLINE: Final[ContextVar[float]] = ContextVar("yaql deadline")


def build(compiler: Compiler, site: Site, raw: Any) -> Expression:
    keyed("expression", optional=("data",))(raw)
    if not compiler.is_call(raw["expression"]):
        _parse(expect(raw["expression"], str, "its expression"))
    return Call(site, _evaluate, compiler.compile(raw, site.place), scoped=True)


@lru_cache(maxsize=256)
def _parse(expression: str) -> Any:
    if len(expression) > _LONGEST_EXPRESSION:
        raise Misuse(
            f"has an expression longer than the limit of {_LONGEST_EXPRESSION:,} characters"
        )
    with _PARSER_LOCK:
        try:
            return _engine()(expression)
        except (exceptions.YaqlException, ValueError, RecursionError) as fault:
            raise Misuse("cannot parse its expression", str(fault)[:200]) from None


def _evaluate(arguments: dict[str, Value], scope: "Scope", place: Place) -> Value:
    statement = _parse(expect(arguments.get("expression"), str, "its expression"))
    context, started = _context().create_child_context(), time.thread_time()
    _DEADLINE.set(
        started + min(limits.YAQL_SECONDS, limits.TOTAL_YAQL_SECONDS - scope.run.yaql_seconds)
    )
    try:
        return _as_json(statement.evaluate({"data": arguments.get("data", {})}, context))
    except (exceptions.CollectionTooLargeException, exceptions.MemoryQuotaExceededException):
        message = (
            f"The expression is past the limit of {limits.YAQL_ITEMS:,} items or of its memory."
        )
        raise PastLimit(message) from None
    except PastLimit:
        raise
    except Exception as fault:  # Each of Python's operators and methods can fail in there.
        raise Misuse("failed", f"{type(fault).__name__}: {fault}"[:200]) from None
    finally:
        scope.run.yaql_seconds += time.thread_time() - started


def _as_json(value: Any) -> Value:
    _check_time()
    if isinstance(value, collections.abc.Mapping):
        return {
            key if isinstance(key, str) else json.dumps(key): _as_json(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_json(item) for item in value]
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%S.%f")
    if (
        value is None
        or isinstance(value, str | int)
        or (isinstance(value, float) and math.isfinite(value))
    ):
        return value
    raise TypeError("the result is not a JSON value")


@cache
def _engine() -> Any:
    options = {"yaql.limitIterators": limits.YAQL_ITEMS, "yaql.memoryQuota": limits.CHARACTERS}
    return yaql.YaqlFactory().create(options)


@cache
def _context() -> Any:
    root = _GuardedContext(convention=conventions.CamelCaseConvention())
    return yaql.create_context(context=root, yaqlized=False)


class _GuardedContext(contexts.Context):  # type: ignore[misc]
    @staticmethod
    def _import_function_definition(definition: Any) -> Any:
        guarded = definition.clone()
        guarded.payload = _guard(definition.payload)
        return guarded


def _check_time() -> None:
    if time.thread_time() > _DEADLINE.get():
        raise PastLimit(
            f"The expression ran past the limit of {limits.YAQL_SECONDS} s, "
            f"or of {limits.TOTAL_YAQL_SECONDS} s for all of a stack's expressions."
        )


def _guard(payload: Callable[..., Any]) -> Callable[..., Any]:
    module, name = payload.__module__.rpartition(".")[2], payload.__name__
    function = _BOUNDED.get(f"{module}.{name}", payload)
    takes_patterns = module == "regex" and name != "is_regex"

    @wraps(payload)
    def guarded(*arguments: Any, **named: Any) -> Any:
        _check_time()
        if takes_patterns:
            arguments = tuple(map(_with_timeout, arguments))
            named = {key: _with_timeout(each) for key, each in named.items()}
        result = function(*arguments, **named)
        if isinstance(result, int):
            _check_bits(result.bit_length())
        return result

    return guarded


def _check_bits(bits: float) -> None:
    if bits > _LARGEST_BITS:
        raise PastLimit(f"A number is larger than the limit of {_LARGEST_BITS} bits.")


class _TimedPattern:
    """Stands in for the patterns of `re`, which have no timeout."""

    def __init__(self, pattern: str, flags: int = 0) -> None:
        wanted = (
            flag for flag in ("IGNORECASE", "MULTILINE", "DOTALL") if flags & re.RegexFlag[flag]
        )
        self._pattern = compile_pattern(pattern, sum(getattr(regex, flag) for flag in wanted))

    def search(self, text: str) -> Any:
        with timed() as timeout:
            return self._pattern.search(text, timeout=timeout)

    def finditer(self, text: str) -> list[Any]:
        with timed() as timeout:
            found = self._pattern.finditer(text, timeout=timeout)
            return list(itertools.islice(found, limits.YAQL_ITEMS + 1))

    def split(self, text: str, most: int) -> list[Any]:
        with timed() as timeout:
            return self._pattern.split(
                text, min(most or limits.YAQL_ITEMS, limits.YAQL_ITEMS), timeout=timeout
            )

    def sub(self, replacement: Any, text: str, most: int) -> str:
        written = 0

        def replace(found: Any) -> str:
            nonlocal written
            if not callable(replacement):
                check_size(characters=replacement.count("\\") * len(found[0]))
            part: str = replacement(found) if callable(replacement) else found.expand(replacement)
            written += len(part)
            check_size(characters=written)
            return part

        with timed() as timeout:
            return self._pattern.sub(replace, text, most, timeout=timeout)


def _with_timeout(argument: Any) -> Any:
    return (
        _TimedPattern(argument.pattern, argument.flags)
        if isinstance(argument, re.Pattern)
        else argument
    )


def _matches(string: str, pattern: str, wanted: bool = True) -> bool:
    return (_TimedPattern(pattern).search(string) is not None) is wanted


def _power(base: float, exponent: float, modulus: Any = None) -> Any:
    if modulus is None and isinstance(base, int) and isinstance(exponent, int):
        _check_bits((abs(base).bit_length() - 1) * exponent)
    return pow(base, exponent, modulus)


def _shift(value: int, bits: int) -> int:
    _check_bits(bits)
    return value << bits


def _round(number: float, digits: int = 0) -> float:
    _check_bits(abs(digits))
    return round(number, digits)


def _replace(string: str, old: str, new: str, count: int = -1) -> str:
    check_size(characters=string.count(old) * len(new))
    return string.replace(old, new, count)


def _replace_each(string: str, to_text: Any, replacements: Any, count: int = -1) -> str:
    for old, new in replacements.items():
        string = _replace(string, to_text(old), to_text(new), count)
    return string


def _join(items: Any, separator: str, to_text: Any) -> str:
    texts, size = [], 0
    for item in items:
        texts.append(to_text(item))
        size += len(texts[-1]) + len(separator)
        check_size(characters=size)
    return separator.join(texts)


def _to_text(value: Any) -> Any:
    limits.survey(
        _as_json(value) if isinstance(value, tuple | list | collections.abc.Mapping) else None
    )
    return strings.str_(value)


_BOUNDED: Final[dict[str, Callable[..., Any]]] = {
    "regex.matches_": _matches,
    "regex.matches_operator_string": _matches,
    "regex.not_matches_operator_string": partial(_matches, wanted=False),
    "math.power": _power,
    "math.shift_bits_left": _shift,
    "math.round_": _round,
    "strings.replace": _replace,
    "strings.replace_with_dict": _replace_each,
    "strings.join": _join,
    "strings.join_": lambda separator, items, to_text: _join(items, separator, to_text),
    "strings.str_": _to_text,
}
