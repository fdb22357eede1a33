"""CSV whose cells stay text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any, Final

# What a spreadsheet would run as a formula, or turn into another number or a date.
NOT_TEXT: Final = re.compile(r"\s*[=+@'-]|[\t\r]|(?![1-9]\d{0,9}$)\.?\d[\d.,:/ eE%-]*$")


def written(table: Iterable[Iterable[Any]]) -> str:
    """The byte order mark tells a spreadsheet that it is UTF-8."""
    writer = csv.writer(out := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_guarded, row) for row in table)
    return "\ufeff" + out.getvalue()


def _guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and NOT_TEXT.match(cell) else cell
