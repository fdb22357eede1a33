"""What commands print for people: lines and tables, which a terminal shows in colour."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Self, TypeAlias

from project.documents.diagnostics import Position
from project.jobs.escapes import CONTROLS, plain

Document: TypeAlias = Mapping[str, Any]
Piece: TypeAlias = tuple[str, str]
"""Text, and its style in rich's words."""
Quotable: TypeAlias = dict[str, Callable[[], list[str]]]
"""For each file, what gives its lines with their secrets masked."""

NAME_ROOM = 16  # Events come one by one, so their widest name is not known.
_UNPRINTABLE = re.compile(r"[\r\x80-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {
    "red": "fail|error|unreachable|timed.out|expired|missing|gone|^deleted",
    "cyan": "in_progress|queued|pending|will change",
    "yellow": "rollback|cancel|skipped|stopped|warning|unsupported|modified|^changed",
    "green": "complete|succeeded|running|active|ready|^ok",
}


def clean(text: str) -> str:
    """A node's output and a template's text must not steer the terminal."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("\ufffd", CONTROLS.sub("", text).replace("\r\n", "\n"))


class Styled(str):
    """Text that knows its styles. They stand beside it, so nothing in it is read as markup."""

    pieces: list[Piece]

    def __new__(cls, *parts: str | Piece) -> Self:
        pieces: list[Piece] = []
        for part in parts:
            if isinstance(part, Styled):
                pieces += part.pieces
            else:
                text, style = (part, "") if isinstance(part, str) else part
                pieces.append((clean(text), style))
        self = super().__new__(cls, "".join(text for text, _ in pieces))
        self.pieces = pieces
        return self


class Finding(Styled):
    position: Position


@dataclass
class Table:
    rows: Iterable[Sequence[object]]
    headings: Sequence[str] = ()
    indent: str = ""

    def cells(self) -> list[list[Styled]]:
        """Under a heading no cell is blank, so that `awk` counts the columns right."""
        blank = ("-" if self.headings else "", "dim")
        return [
            [
                Styled(
                    blank if cell in (None, "") else cell if isinstance(cell, str) else str(cell)
                )
                for cell in row
            ]
            for row in self.rows
        ]

    def plain(self) -> Iterator[str]:
        rows: list[Sequence[str]] = [*filter(None, [self.headings]), *self.cells()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            yield self.indent + "  ".join(map(str.ljust, row, widths)).rstrip()


Line: TypeAlias = str | Table
Lines: TypeAlias = Iterable[Line]


def listing(documents: Iterable[Document], *keys: str) -> Lines:
    """A table with a column for each key."""
    rows = (
        [status(each[key]) if key == "status" else each[key] for key in keys] for each in documents
    )
    return [Table(rows, [key.upper() for key in keys])]


@cache
def status(word: str) -> Styled:
    found = (colour for colour, words in _COLOURS.items() if re.search(words, word, re.IGNORECASE))
    return Styled((word, next(found, "")))


def heading(text: str) -> Styled:
    return Styled("\n", (text, "bold"))


def error(text: str) -> Styled:
    return Styled(status("error"), ": ", text)


def diagnostic(each: Document) -> Finding:
    position = Position(each["file"], each["line"], each["column"])
    line = Finding((f"{position}: ", "bold"), status(each["severity"]), ": ", each["message"])
    line.position = position
    return line


def moment(text: str, form: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromisoformat(text).astimezone().strftime(form)


def event(each: Document) -> Styled:
    message = plain(each["message"]).replace("\n", "\n          ")
    style = {"error": "red", "warning": "yellow"}.get(each["level"], "")
    words = (
        Styled(each["resource"].ljust(NAME_ROOM)),
        status(each["status"]),
        Styled((message, style)),
    )
    spaced = (part for word in words if word for part in ("  ", word))
    return Styled((moment(each["at"], "%H:%M:%S"), "dim"), *spaced)
