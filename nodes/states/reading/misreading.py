"""YAML reads `no` as false, `010` as 8 and `1.10` as 1.1. A state would act on the wrong thing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Final

from nodes.profiles.spellings import takes_text
from nodes.states.reading.declarations import Declaration
from project.documents.diagnostics import Diagnostic
from project.documents.document import Path, Place

_NO_TEXT: Final = re.compile(r"true|false|null|-?[\d.]+")
_NUMBER: Final = re.compile(r"[-+.\d][-+.:\w]*")
_TRUTH: Final = re.compile(r"(yes|no|on|off)\b", re.I)
_AMOUNTS: Final = ("size", "iops", "throughput")


def misread(declared: list[Declaration]) -> Iterator[Diagnostic]:
    for each in declared:
        for name, place in _names(each):
            if _NO_TEXT.fullmatch(name):
                same = rf"""[!|>]|["']?{re.escape(name)}(?![\w.])"""
                if not re.match(same, place.written):
                    yield place.error(f"YAML reads a name as {name}. Put it in quotes.")
        for argument, entry in each.values.items():
            for number, place in _numbers(entry.value, entry.place):
                typed = _NUMBER.match(place.written)
                if typed and not _means(typed[0], number, argument):
                    yield place.error(f"YAML reads {typed[0]} as {number}. Put it in quotes.")
        for option, entry in each.options.items():
            for value, place in _used_as_text(entry.value, entry.place, (option,)):
                typed = (_TRUTH if isinstance(value, bool) else _NUMBER).match(place.written)
                if typed and typed[0] != (read := str(value).lower()):
                    yield place.error(f"YAML reads {typed[0]} as {read}. Put it in quotes.")


def _names(declaration: Declaration) -> Iterator[tuple[str, Place]]:
    """The state's own, and those of its tags."""
    yield declaration.state.name, declaration.named_at
    options = {name: each for name, each in declaration.options.items() if takes_text((name,))}
    for entry in (declaration.values | options).values():
        if isinstance(entry.value, dict):
            yield from ((key, entry.place.key(key)) for key in entry.value)


def _means(typed: str, number: float, argument: str) -> bool:
    """An amount may be spelt in any way, such as 3_000. Any other number is used as text."""
    with suppress(ValueError):
        return float(typed) == number if argument in _AMOUNTS else typed == str(number)
    return False


def _numbers(value: Any, place: Place) -> Iterator[tuple[float, Place]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _numbers(item, place / key)
    elif type(value) in (int, float):
        yield value, place


def _used_as_text(value: Any, place: Place, path: Path) -> Iterator[tuple[int, Place]]:
    """An option's whole numbers and truth values. Its own check refuses a number with a dot."""
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _used_as_text(item, place / step, (*path, step))
    elif isinstance(value, int) and takes_text(path):
        yield value, place
