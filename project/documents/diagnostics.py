"""Findings about a user's file, each with the place that it points at."""

import difflib
import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Final, NamedTuple

MOST_SHOWN: Final = 1000
_TOO_MANY: Final = f"There are more such findings than the limit of {MOST_SHOWN:,} that are shown."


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


class LimitReached(Refusal):
    """A stated limit was passed. Looking for more findings would only cost more."""


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.7) -> str | None:
    folded = word[:100].casefold()
    by_folded = {choice[:100].casefold(): choice for choice in choices}
    # difflib is slow, so it only sees the choices that share most pairs of letters with the word.
    pairs = {folded[start : start + 2] for start in range(len(folded) - 1)}
    likely = heapq.nlargest(
        12,
        by_folded,
        key=lambda choice: 2 * sum(map(choice.__contains__, pairs)) - abs(len(choice) - len(word)),
    )
    near = difflib.get_close_matches(folded, likely, n=1, cutoff=cutoff)
    return by_folded[near[0]] if near else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no choice is near."""
    near = nearest(word, choices)
    return f' Did you mean "{near}"?' if near else ""


class Findings:
    """Gathers diagnostics, each one once, and no more of a severity than a person could read."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._seen: set[Diagnostic] = set()
        self._counts: Counter[Severity] = Counter()
        self._effort_left = 100_000

    def __contains__(self, diagnostic: Diagnostic) -> bool:
        return diagnostic in self._seen

    def add(self, *diagnostics: Diagnostic) -> None:
        for diagnostic in diagnostics:
            if diagnostic not in self._seen:
                self._seen.add(diagnostic)
                self._keep(diagnostic)

    def _keep(self, diagnostic: Diagnostic) -> None:
        self._counts[diagnostic.severity] += 1
        if (count := self._counts[diagnostic.severity]) <= MOST_SHOWN:
            self.diagnostics.append(diagnostic)
        elif count == MOST_SHOWN + 1:
            self.diagnostics.append(replace(diagnostic, message=_TOO_MANY))

    def suggest(self, word: object, choices: Collection[str]) -> str:
        """`did_you_mean`, until a file has so many faults that suggesting would be slow."""
        self._effort_left -= len(choices) + 200
        return did_you_mean(str(word), choices) if self._effort_left > 0 else ""

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Takes in a refusal, so that the caller can go on. A limit still stops everything."""
        try:
            yield
        except LimitReached:
            raise
        except Refusal as refusal:
            self.add(*refusal.diagnostics)

    def refuse_if_blocked(self) -> None:
        if blocking := [diagnostic for diagnostic in self.diagnostics if diagnostic.blocks]:
            raise Refusal(*blocking)
