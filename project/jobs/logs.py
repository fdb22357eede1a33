"""A job's events as a log: its end, the lines that a search finds, or all of it as text."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from django.db.models import Q, QuerySet

from project.jobs.escapes import plain
from project.jobs.models import Event, Job

MOST_EVENTS = 200
MOST_SEARCHED = 25_000
"""By one request, so that the newest finds show at once, however long the log is."""


class Line(NamedTuple):
    """An event as pages show it."""

    id: int
    at: datetime
    level: str
    about: str
    status: str
    message: str


class Excerpt(NamedTuple):
    entries: list[Line]
    """Oldest first. Of a search, each has only the lines that it found."""
    earlier: int | None = None
    """Where there is more, its `before`."""
    is_partial: bool = False
    """The search stopped with room for more finds, and goes on at `earlier`."""


def lines_of(events: QuerySet[Event]) -> Iterator[Line]:
    return map(Line._make, events.values_list(*Line._fields).iterator())


def excerpt(job: Job, words: str = "", before: int | None = None) -> Excerpt:
    events = job.events.reverse()
    if before is not None:
        events = events.filter(id__lt=before)
    if not words:
        return _newest(lines_of(events[: MOST_EVENTS + 1]))
    # Words that are not ASCII are looked for in Python, which is far slower.
    most = MOST_SEARCHED if words.isascii() else MOST_SEARCHED // 5
    beyond = events.values_list("id", flat=True)[most:].first()
    if beyond is None:
        return _newest(_found(events, words))
    found = _newest(_found(events.filter(id__gt=beyond), words))
    return found if found.earlier else Excerpt(found.entries, beyond + 1, is_partial=True)


def _newest(lines: Iterator[Line]) -> Excerpt:
    entries = list(islice(lines, MOST_EVENTS))[::-1]
    return Excerpt(entries, entries[0].id if next(lines, None) else None)


def _found(events: QuerySet[Event], words: str) -> Iterator[Line]:
    if words.isascii():  # SQLite knows the case of no other letters.
        # An escape may stand in the middle of the words.
        likely = Q(message__icontains=words) | Q(message__contains="\x1b")
        events = events.filter(likely | Q(about__icontains=words) | Q(status__icontains=words))
    words = words.casefold()
    for event in lines_of(events):
        if words in event.about.casefold() or words in event.status.casefold():
            yield event
        elif lines := [each for each in _printed(event) if words in each.casefold()]:
            yield event._replace(message="\n".join(lines))


def _printed(event: Line) -> list[str]:
    return plain(event.message).split("\n")


def as_lines(job: Job) -> Iterator[str]:
    """Each line says when and what it is about, so that grep's finds stand alone."""
    if job.pruned:
        yield "This job is old, so its events have been pruned.\n"
    for event in lines_of(job.events.all()):
        head = f"{event.at:%Y-%m-%dT%H:%M:%SZ}"
        for line in _printed(event):
            yield " ".join(filter(None, (head, event.about, event.status, line))) + "\n"
