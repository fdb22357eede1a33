"""TOSCA's primitive types. No message here holds the value, which may be a secret."""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime
from fractions import Fraction
from functools import partial
from typing import Any, Final

from stacks.language.values import kind_of

MEBIBYTE: Final = 2**20
GIBIBYTE: Final = 2**30


def _multiples(unit: str, *, binary: bool) -> dict[str, int]:
    steps = list(enumerate("kMGT", 1))
    decimal = {unit: 1} | {letter + unit: 1000**power for power, letter in steps}
    return decimal | {f"{letter.upper()}i{unit}": 1024**n for n, letter in steps if binary}


_UNITS: Final[dict[str, dict[str, Any]]] = {
    "size": _multiples("B", binary=True),
    "frequency": _multiples("Hz", binary=False),
    "bitrate": _multiples("bps", binary=True),
    "time": {"d": 86400, "h": 3600, "m": 60, "s": 1}
    | {f"{letter}s": Fraction(1, 1000**power) for power, letter in enumerate("mun", 1)},
}
_FOLDED: Final = {
    kind: {unit.lower(): factor for unit, factor in units.items()} for kind, units in _UNITS.items()
}
_AMOUNT: Final = re.compile(r"\s*(\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})\s*([A-Za-z]+)\s*", re.A)
_VERSION: Final = re.compile(r"(\d{1,9})(?:\.(\d{1,9})(?:\.(\d{1,9})(?:\.\w+(?:-\d+)?)?)?)?", re.A)


def amount(kind: str, value: Any) -> Fraction:
    """In bytes, hertz, bits a second or seconds."""
    found = _AMOUNT.fullmatch(value) if isinstance(value, str) else None
    if not found or found[2].lower() not in _FOLDED[kind]:
        raise ValueError(f"must be a number with one of the units {', '.join(_UNITS[kind])}")
    in_bytes = kind == "bitrate" and found[2].endswith("Bps")
    return Fraction(found[1]) * Fraction(_FOLDED[kind][found[2].lower()]) * (8 if in_bytes else 1)


def size_in(unit: int, value: Any) -> int:
    """Rounded up, so that it is never less than what was asked for."""
    return math.ceil(amount("size", value) / unit)


def _of_kind(what: str, *kinds: type) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if type(value) not in kinds:
            raise ValueError(f"must be {what}, not {kind_of(value)}")
        return value

    return read


def _text(value: Any) -> str:
    """YAML makes a number of 8080, which is still fine where text is wanted."""
    return str(_of_kind("text", str, int, float, bool)(value))


def _integer(value: Any) -> int:
    if type(value) is str and re.fullmatch(r"-?[0-9]{1,30}", value):
        return int(value)
    if type(value) is not int:
        raise ValueError("must be a whole number")
    return value


def _version(value: Any) -> tuple[int, ...]:
    if not (found := _VERSION.fullmatch(str(value))):
        raise ValueError("must be a version such as 1.2 or 1.2.3")
    return tuple(int(part or 0) for part in found.groups())


def _timestamp(value: Any) -> datetime:
    try:
        moment = datetime.fromisoformat(str(value).upper())
    except ValueError:
        raise ValueError("must be a time such as 2030-01-31T12:00:00Z") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _range(value: Any) -> tuple[float, float]:
    if type(value) is list and len(value) == 2:
        low, high = _integer(value[0]), math.inf if value[1] == "UNBOUNDED" else _integer(value[1])
        if low <= high:
            return low, high
    raise ValueError("must be a range such as [1, 4]")


PRIMITIVES: Final[dict[str, Callable[[Any], Any]]] = {
    "string": _text,
    "integer": _integer,
    "float": _of_kind("a number", int, float),
    "boolean": _of_kind("true or false", bool),
    "timestamp": _timestamp,
    "version": _version,
    "range": _range,
    "list": _of_kind("a list", list),
    "map": _of_kind("a map", dict),
    "null": lambda value: value,
    "any": lambda value: value,
    **{f"scalar-unit.{kind}": partial(amount, kind) for kind in _UNITS},
}
"""Each gives a value in a form that can be compared, or raises ValueError."""
