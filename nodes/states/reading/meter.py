"""Bounds a template's work. Jinja's sandbox keeps it from Python, but not from time and memory.

Each operand is paid for by its size, as written out, before it is used. What can give far more
than it takes is paid for by an estimate, before it runs.
"""

import re
import time
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from contextlib import suppress
from string import Formatter
from typing import Any, Final

from jinja2 import StrictUndefined, TemplateRuntimeError

SECONDS: Final = 2
UNITS: Final = 20_000_000  # A character is one.
ITEM: Final = 16  # About what a reference and its punctuation take.
LARGEST: Final = 2_000_000
BITS: Final = 64
DEPTH: Final = 30

_COLLECTIONS: Final = (list, tuple, set, range, KeysView, ValuesView, ItemsView)
_WIDTH: Final = re.compile(r"\d+")
_PERCENT_FIELD: Final = re.compile(r"%(?:\([^()]*\))?([-#+ \d.*(]*)")


class TooMuch(TemplateRuntimeError):
    def __init__(self, what: str) -> None:
        super().__init__(f"The template passes the limit on {what}")


class Meter:
    def __init__(self) -> None:
        self._left = UNITS
        self._deadline = time.thread_time() + SECONDS

    def pay(self, units: int) -> None:
        self._left -= units
        if units > LARGEST or self._left < 0:
            raise TooMuch("the size of its values")
        if time.thread_time() > self._deadline:
            raise TooMuch(f"time, which is {SECONDS} seconds")

    def weigh(self, value: Any) -> Any:
        self.pay(size_of(value))
        return value

    def foresee(self, name: str, *operands: Any) -> None:
        """For the operator, filter or method of this name. A method's object comes first."""
        if estimate := _ESTIMATES.get(name):
            self.pay(estimate(*operands))


def size_of(value: Any) -> int:
    """Stops counting past the largest size."""
    level, size = [value], 0
    for _ in range(DEPTH):
        below: list[Any] = []
        for item in level:
            if isinstance(item, str):
                size += len(item)
            elif isinstance(item, dict):
                size += 2 * ITEM * len(item)
                below += (*item, *item.values())
            elif isinstance(item, _COLLECTIONS):
                size += ITEM * len(item)
                below += item
            elif isinstance(item, int) and item.bit_length() > BITS:
                raise TooMuch("the size of a number")
            if size > LARGEST:
                return size
        if not (level := below):
            return size
    raise TooMuch(f"nesting, which is {DEPTH} levels")


def defined(value: Any) -> Any:
    """Jinja would print an undefined name inside a list or map as "Undefined"."""
    if isinstance(value, StrictUndefined):
        value._fail_with_undefined_error()
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            defined(item)
    return value


def _amount(value: object) -> int:
    return abs(value) if isinstance(value, int) else size_of(value)


def _repeated(left: Any, right: Any) -> int:
    if isinstance(left, int | float) and isinstance(right, int | float):
        return 0
    return _amount(left) * _amount(right)


def _power(base: Any, exponent: Any) -> int:
    if isinstance(exponent, int) and exponent > BITS:
        raise TooMuch("the size of a number")
    return 0


def _formatted(template: Any, *values: Any) -> int:
    text = str(template)
    specs = " ".join((*_PERCENT_FIELD.findall(text), *_brace_specs(text)))
    if set(specs) & set("*({"):
        raise TemplateRuntimeError("A format's width must be written as a number")
    widths = sum(int(width) if len(width) < 9 else UNITS for width in _WIDTH.findall(specs))
    return widths + (text.count("%") + text.count("{")) * size_of(values)


def _brace_specs(text: str) -> Iterator[str]:
    with suppress(ValueError):  # Formatting stops at the same place.
        yield from (spec for _, _, spec, _ in Formatter().parse(text) if spec)


def _padded(value: Any, *options: Any) -> int:
    return sum(map(_amount, options))


def _each_line(text: Any, *options: Any) -> int:
    return len(str(text).splitlines()) * _padded(text, *options)


def _each_character(text: Any, *options: Any) -> int:
    return len(str(text)) * sum(len(str(option)) for option in options) // ITEM


def _joined(*operands: Any) -> int:
    """The filter takes the items first, and the method takes the separator first."""
    first, second, *_ = (*operands, "")
    if isinstance(first, str) and not isinstance(second, str):
        first, second = second, first
    return len(first) * max(len(str(each)) for each in (second, *operands[2:]))


_ESTIMATES: Final[dict[str, Callable[..., int]]] = {
    "*": _repeated,
    "**": _power,
    "%": lambda left, right: _formatted(left, right) if isinstance(left, str) else 0,
    "format": _formatted,
    "join": _joined,
    "indent": _each_line,
    "round": lambda value, *options: _padded(value, *options) ** 2,
    "sum": lambda items, *options: len(items) * size_of([items, options]) if options else 0,
    **dict.fromkeys(("batch", "center", "ljust", "rjust", "zfill"), _padded),
    **dict.fromkeys(
        ("replace", "trim", "strip", "lstrip", "rstrip", "rsplit", "rpartition"), _each_character
    ),
}
