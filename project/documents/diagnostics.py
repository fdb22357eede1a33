"""Findings about a user's file, each with the place that it points at."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple


class Position(NamedTuple):
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Severity(StrEnum):
    ERROR = "error"  # The file is wrong.
    UNSUPPORTED = "unsupported"  # It may be right, but cannot be deployed here.
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: Severity
    position: Position
    message: str

    @property
    def blocks(self) -> bool:
        return self.severity is not Severity.WARNING

    def as_json(self) -> dict[str, Any]:
        return {"severity": str(self.severity), **self.position._asdict(), "message": self.message}

    def __str__(self) -> str:
        return f"{self.position}: {self.severity}: {self.message}"


class Refusal(Exception):
    """Work cannot go on, for these reasons."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__("\n".join(map(str, diagnostics)))
        self.diagnostics = diagnostics


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no choice is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.7)
    return f' Did you mean "{by_folded[near[0]]}"?' if near else ""
