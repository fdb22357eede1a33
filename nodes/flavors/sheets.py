"""CSV, as the OpenStack client writes it and as spreadsheets save it again."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Final

from nodes.flavors.entries import READERS, WHOLE_NUMBERS, field_named
from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity
from project.spreadsheets import NOT_TEXT

MOST_TITLE_LINES: Final = 30
# "2.000" may be two, so it is left to be refused.
_GROUPED: Final = re.compile(r"[1-9]\d{0,2}(?![.,]000$)([.,'\u2019\s]\d{3})+([.,]00?)?")
_YAML: Final = re.compile(r"\s*#|.*:\s")
"""A comment or a key, whatever words follow."""
_FENCE: Final = "```"
"""Ends a table that was copied from Markdown. The one that opens it is taken for a title."""


def header_in(text: str) -> tuple[int, str] | None:
    """How many lines are above the header, and the delimiter. None if this is no table."""
    lines = io.StringIO(text[:20_000], newline="").readlines()
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        for delimiter in ",;\t|":
            words = {field_named(cell.replace('"', "")) for cell in line.split(delimiter)}
            if "name" in words and len(words & READERS.keys()) > 1 and not _YAML.match(line):
                return number, delimiter
    return None


def rows(file: str, text: str, above: int, delimiter: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each with its line."""
    lines = io.StringIO(text, newline="").readlines()[above:]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        header = [each.strip() for each in next(reader)]
        if len(named := list(filter(None, header))) > len(set(named)):
            raise csv.Error("two columns have the same heading")
        for cells in reader:
            if "".join(cells).strip() not in ("", _FENCE) and cells != header:
                yield above + reader.line_num, _row(header, cells)
    except csv.Error as fault:
        position = Position(file, above + reader.line_num)
        message = f"This is not valid CSV: {fault}."
        raise Refusal(Diagnostic(Severity.ERROR, position, message)) from None


def _row(header: list[str], cells: list[str]) -> dict[str, str]:
    if any(cell.strip() for at, cell in enumerate(cells) if not any(header[at : at + 1])):
        raise csv.Error("a cell is under no heading")
    return {word: _plain(word, cell) for word, cell in zip(header, cells, strict=False) if word}


def _plain(heading: str, cell: str) -> str:
    if field_named(heading) in WHOLE_NUMBERS and _GROUPED.fullmatch(cell.strip()):
        return re.sub(r"\D(?=\d{3})", "", cell)
    return cell[1:] if cell.startswith("'") and NOT_TEXT.match(cell, 1) else cell
