"""yaql bounds neither time, nor patterns, nor the size of one result, so each function of its
library runs behind a guard."""

import collections.abc
import itertools
import re
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, Final

import regex
from yaql.language import contexts

from stacks.language import limits
from stacks.language.limits import PastLimit, check_size
from stacks.language.patterns import PatternClock, compile_pattern

_LARGEST_BITS: Final = 4096
_MOST_CHARACTERS: Final = 5 * limits.CHARACTERS
_SHORT: Final = 200


@dataclass(slots=True)
class Allowance:
    """What is left to one evaluation."""

    deadline: float
    characters: int = _MOST_CHARACTERS
    _sizes: dict[int, tuple[int, int, object]] = field(default_factory=dict)
    """By id. Holding the object keeps its id from being used again."""

    def check_time(self) -> None:
        if time.thread_time() > self.deadline:
            raise PastLimit(
                f"The expression ran past the limit of {limits.YAQL_SECONDS} s, "
                f"or of {limits.TOTAL_YAQL_SECONDS} s for all of a stack's expressions."
            )

    def weigh(self, value: Any) -> tuple[int, int]:
        """Its parts and characters, where a shared part counts each time that it appears."""
        if id(value) in self._sizes:
            return self._sizes[id(value)][:2]
        if isinstance(value, str):
            if len(value) < _SHORT:
                return 1, len(value)
            parts, characters = 1, len(value)
            self.characters -= characters
        elif isinstance(value, tuple | list | set | frozenset | collections.abc.Mapping):
            check_size(values=len(value))
            items = (
                [*value, *value.values()] if isinstance(value, collections.abc.Mapping) else value
            )
            sizes = [(1, 0), *map(self.weigh, items)]
            parts, characters = map(sum, zip(*sizes, strict=True))
        else:
            return 1, 0
        check_size(values=parts, characters=characters)
        if self.characters < 0:
            raise PastLimit(
                f"The expression makes more than the limit of {_MOST_CHARACTERS >> 20} MB of text."
            )
        self._sizes[id(value)] = (parts, characters, value)
        return parts, characters


ALLOWANCE: Final[ContextVar[Allowance]] = ContextVar("yaql allowance")


class GuardedContext(contexts.Context):  # type: ignore[misc]
    @staticmethod
    def _import_function_definition(definition: Any) -> Any:
        guarded = definition.clone()
        guarded.payload = _guard(definition.payload)
        return guarded


def _guard(payload: Callable[..., Any]) -> Callable[..., Any]:
    module, name = payload.__module__.rpartition(".")[2], payload.__name__
    function = _BOUNDED.get(f"{module}.{name}", payload)
    takes_patterns = module == "regex" and name != "is_regex"

    @wraps(payload)
    def guarded(*arguments: Any, **named: Any) -> Any:
        allowance = ALLOWANCE.get()
        allowance.check_time()
        if takes_patterns:
            arguments = tuple(map(_with_timeout, arguments))
            named = {key: _with_timeout(each) for key, each in named.items()}
        result = function(*arguments, **named)
        if isinstance(result, int):
            _check_bits(result.bit_length())
        else:
            allowance.weigh(result)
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
        with PatternClock().running() as timeout:
            return self._pattern.search(text, timeout=timeout)

    def finditer(self, text: str) -> list[Any]:
        with PatternClock().running() as timeout:
            found = self._pattern.finditer(text, timeout=timeout)
            return list(itertools.islice(found, limits.YAQL_ITEMS + 1))

    def split(self, text: str, most: int) -> list[Any]:
        with PatternClock().running() as timeout:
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

        with PatternClock().running() as timeout:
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


def _repeated(items: Any, times: int) -> Any:
    check_size(values=len(items) * times)
    return items * times


_BOUNDED: Final[dict[str, Callable[..., Any]]] = {
    "regex.matches_": _matches,
    "regex.matches_operator_string": _matches,
    "regex.not_matches_operator_string": partial(_matches, wanted=False),
    "math.pow_": _power,
    "math.shift_bits_left": _shift,
    "math.round_": _round,
    "strings.replace": _replace,
    "strings.replace_with_dict": _replace_each,
    "strings.join": _join,
    "strings.join_": lambda separator, items, to_text: _join(items, separator, to_text),
    "collections.list_by_int": lambda left, right, engine: _repeated(left, right),
    "collections.int_by_list": lambda left, right, engine: _repeated(right, left),
}
