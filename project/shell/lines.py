"""Tables, times and events, as lines for people."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, TypeAlias

Document: TypeAlias = Mapping[str, Any]


def table(rows: Iterable[Sequence[object]], indent: str = "") -> Iterator[str]:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        yield indent + padded.rstrip()


def moment(text: str, form: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromisoformat(text).astimezone().strftime(form)


def event(each: Document) -> str:
    words = (moment(each["at"], "%H:%M:%S"), each["resource"], each["status"], each["message"])
    return "  ".join(filter(None, words)).replace("\n", "\n          ")
