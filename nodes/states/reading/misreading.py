"""YAML reads `no` as false, `010` as 8 and `1.10` as 1.1. A state would act on the wrong thing."""

import re
from collections.abc import Iterator
from typing import Any, Final

from nodes.states.reading.declarations import Declaration
from project.documents.diagnostics import Diagnostic
from project.documents.document import Place

_NO_TEXT: Final = re.compile(r"true|false|null|-?[\d.]+")
_NUMBER: Final = re.compile(r"[-+.\d][-+.:\w]*")


def misread(declared: list[Declaration], text: str) -> Iterator[Diagnostic]:
    lines = text.split("\n")

    def written_at(place: Place) -> str:
        _, line, column = place.position
        return "".join(lines[line - 1 : line])[column - 1 :]

    for each in declared:
        if _NO_TEXT.fullmatch(name := each.state.name):
            same = rf"""[*&!|>]|["']?{re.escape(name)}(?![\w.])"""
            if not re.match(same, written_at(each.named_at)):
                yield each.named_at.error(f"YAML reads a name as {name}. Put it in quotes.")
        for entry in each.values:
            for number, place in _numbers(entry.value, entry.place):
                if (typed := _NUMBER.match(written_at(place))) and typed[0] != number:
                    yield place.error(f"YAML reads {typed[0]} as {number}. Put it in quotes.")


def _numbers(value: Any, place: Place) -> Iterator[tuple[str, Place]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _numbers(item, place / key)
    elif type(value) in (int, float):
        yield str(value), place
