"""When each step of a job ran, which of them held the job up, and which failed first."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from heapq import nlargest
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from django.utils import timezone

from project.jobs.models import Job, Status

MOST_BARS = 100


class Span(NamedTuple):
    name: str
    status: str
    after: str
    start: datetime
    end: datetime


class Bar(NamedTuple):
    step: Span
    origin: datetime
    left: float
    """Like `width`, in percent of the job's time, which starts at `origin`."""
    width: float
    is_critical: bool
    is_first_cause: bool


@dataclass
class Timeline:
    bars: list[Bar]
    left_out: int
    start: datetime
    end: datetime


def timeline_of(job: Job) -> Timeline | None:
    # Rounded, so a running step's bar grows once a second. Up, so no ended bar reaches further.
    now = timezone.now().replace(microsecond=0) + timedelta(seconds=1)
    rows = job.steps.values_list("name", "status", "after", "started_at", "finished_at")
    steps = [
        Span(name, status, after, start, end or max(start, now))
        for name, status, after, start, end in rows
    ]
    if not steps:
        return None
    critical = _critical_path(steps)
    failed = (step for step in steps if step.status == Status.FAILED)
    cause = min(failed, key=attrgetter("end"), default=None)
    start = min(job.started_at or now, *(step.start for step in steps))
    end = max(job.finished_at or now, *(step.end for step in steps))
    if not job.finished_at:
        end = start + _rounded_up(end - start)
    whole = (end - start).total_seconds() or 1

    def interest(step: Span) -> tuple[object, ...]:
        is_open = step.status != Status.SUCCEEDED
        return step is cause, step in critical, is_open, step.end - step.start

    def bar(step: Span) -> Bar:
        left = min((step.start - start).total_seconds() / whole * 100, 99.5)
        width = max((step.end - step.start).total_seconds() / whole * 100, 0.5)
        return Bar(step, start, left, width, step in critical, step is cause)

    shown = sorted(nlargest(MOST_BARS, steps, interest), key=attrgetter("start"))
    return Timeline(list(map(bar, shown)), len(steps) - len(shown), start, end)


def _rounded_up(time: timedelta) -> timedelta:
    """The scale of a job that still runs grows in leaps. Between them, ended bars stay put."""
    lengths = (timedelta(seconds=first * 2**n) for n in count() for first in (10, 15))
    return next(each for each in lengths if each > time)


def _critical_path(steps: list[Span]) -> set[Span]:
    """Walks back from the step that ended last, and likewise inside each step that has members."""
    by_name = {step.name: step for step in steps}
    inside = defaultdict(list)
    for each in steps:
        holder = by_name.get(each.name.rpartition("/")[0])
        held_by = holder.name if holder and holder.start <= each.start <= holder.end else ""
        inside[held_by].append(each)
    levels, critical = [inside[""]], set()
    while levels:
        left = sorted(levels.pop(), key=attrgetter("end"))
        step = left.pop() if left else None
        while step and step not in critical:
            critical.add(step)
            levels.append(inside[step.name])
            while left and (left[-1].end > step.start or left[-1] in critical):
                left.pop()
            # The first step of a phase or a batch waited for the whole of the one before.
            step = by_name.get(step.after) or (left[-1] if left else None)
    return critical
