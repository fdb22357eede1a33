"""A job's events as a log: its end, the lines that a search finds, or all of it as text."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from django.db.models import Q, QuerySet

from project.jobs.models import Event, Job

MOST_EVENTS = 200


class Excerpt(NamedTuple):
    entries: list[tuple[Event, str]]
    """Oldest first, each with the text to show."""
    has_earlier: bool


def excerpt(job: Job, words: str = "", before: int | None = None) -> Excerpt:
    events = job.events.reverse()
    if before is not None:
        events = events.filter(id__lt=before)
    entries = list(islice(_found(events, words), MOST_EVENTS + 1))
    return Excerpt(entries[:MOST_EVENTS][::-1], len(entries) > MOST_EVENTS)


def _found(events: QuerySet[Event], words: str) -> Iterator[tuple[Event, str]]:
    if not words:
        yield from ((event, event.text) for event in events[: MOST_EVENTS + 1])
        return
    if words.isascii():  # SQLite knows the case of no other letters.
        # An escape may stand in the middle of the words.
        likely = Q(message__icontains=words) | Q(message__contains="\x1b")
        events = events.filter(likely | Q(about__icontains=words) | Q(status__icontains=words))
    words = words.casefold()
    for event in events.iterator():
        if words in event.about.casefold() or words in event.status.casefold():
            yield event, event.text
        elif lines := [line for line in event.text.split("\n") if words in line.casefold()]:
            yield event, "\n".join(lines)


def as_lines(job: Job) -> Iterator[str]:
    """Each line says when and what it is about, so that grep's finds stand alone."""
    for event in job.events.iterator():
        head = f"{event.at:%Y-%m-%dT%H:%M:%SZ}"
        for line in event.text.split("\n"):
            yield " ".join(filter(None, (head, event.about, event.status, line))) + "\n"
