"""When each step of a job ran, which of them held the job up, and which failed first."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from django.utils import timezone

from project.jobs.models import Job, Status

MOST_BARS = 100


@dataclass(slots=True)
class Bar:
    name: str
    status: str
    after: str
    start: datetime
    end: datetime
    left: float = 0
    """Like `width`, in percent of the job's time."""
    width: float = 0
    is_critical: bool = False
    is_first_cause: bool = False


@dataclass
class Timeline:
    bars: list[Bar]
    left_out: int
    start: datetime
    end: datetime


def timeline_of(job: Job) -> Timeline | None:
    now = timezone.now()
    rows = job.steps.values_list("name", "status", "after", "started_at", "finished_at")
    bars = [Bar(name, status, after, start, end or now) for name, status, after, start, end in rows]
    if not bars:
        return None
    mark_critical_path(bars)
    if failed := [bar for bar in bars if bar.status == Status.FAILED]:
        min(failed, key=attrgetter("end")).is_first_cause = True
    start = min(job.started_at or now, *(bar.start for bar in bars))
    end = max(job.finished_at or now, *(bar.end for bar in bars))
    whole = (end - start).total_seconds() or 1
    shown = sorted(bars, key=_interest, reverse=True)[:MOST_BARS]
    for bar in shown:
        bar.left = min((bar.start - start).total_seconds() / whole * 100, 99.5)
        bar.width = max((bar.end - bar.start).total_seconds() / whole * 100, 0.5)
    return Timeline(sorted(shown, key=attrgetter("start")), len(bars) - len(shown), start, end)


def _interest(bar: Bar) -> tuple[object, ...]:
    return bar.is_first_cause, bar.is_critical, bar.status != Status.SUCCEEDED, bar.end - bar.start


def mark_critical_path(bars: list[Bar]) -> None:
    """Walks back from the step that ended last, and likewise inside each step that has members."""
    by_name = {bar.name: bar for bar in bars}
    inside = defaultdict(list)
    for bar in bars:
        holder = by_name.get(bar.name.rpartition("/")[0])
        inside[holder.name if holder and holder.start <= bar.start <= holder.end else ""].append(
            bar
        )
    levels = [inside[""]]
    while levels:
        left = sorted(levels.pop(), key=attrgetter("end"))
        step = left.pop() if left else None
        while step and not step.is_critical:
            step.is_critical = True
            levels.append(inside[step.name])
            while left and (left[-1].end > step.start or left[-1].is_critical):
                left.pop()
            # The first step of a phase or a batch waited for the whole of the one before.
            step = by_name.get(step.after) or (left[-1] if left else None)
