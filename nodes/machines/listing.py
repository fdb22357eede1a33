"""What a pasted text says of machines, whatever its format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from nodes.machines.entries import MOST_MACHINES, Entry
from project.errors import Refused

MOST_NOTES = 50
TOO_MANY = f"One import takes {MOST_MACHINES:,} machines at most."


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Refused(f"Line {number}: {error}" if number else str(error)) from None


@dataclass
class GroupEntry:
    holds: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    groups: dict[str, GroupEntry] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    """For all of them. They become the provider's."""
    _notes: dict[str, list[int]] = field(default_factory=dict)

    def add(self, entry: Entry) -> None:
        if len(self.entries) == MOST_MACHINES:
            raise Refused(TOO_MANY)
        self.entries.append(entry)

    def note(self, line: int, message: str) -> None:
        """Of something that is not honoured."""
        self._notes.setdefault(message, []).append(line)

    @property
    def notes(self) -> list[str]:
        notes = sorted((sorted(set(lines)), words) for words, lines in self._notes.items())
        said = [
            f"Line {first}{f' and {len(rest):,} more' if rest else ''}: {words}" if first else words
            for (first, *rest), words in notes[:MOST_NOTES]
        ]
        return said + [f"There are {len(notes) - len(said):,} more notes."] * (
            len(notes) > len(said)
        )
