"""How far a job has come, for the bar on a terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Final, TextIO

from project.jobs.models import Job, Status
from project.shell.output import is_terminal

FIRST_AFTER: Final = 0.3  # A quick job shows no bar.
EVERY: Final = 0.1


@contextmanager
def progress(job: Job, stream: TextIO) -> Iterator[Callable[[], None]]:
    """Gives a function to call all along."""
    if not is_terminal(stream):
        yield lambda: None
        return
    from project.shell.terminal import progress_bar

    began = time.monotonic()
    due, draw = began + FIRST_AFTER, None

    def tick() -> None:
        nonlocal due, draw
        if (now := time.monotonic()) >= due:
            due, draw = now + EVERY, draw or shown.enter_context(progress_bar(stream))
            done, total, doing = _state(job)
            draw(done, total, now - began, doing)

    with ExitStack() as shown:
        yield tick


def _state(job: Job) -> tuple[int, int, str]:
    fields = "steps_done", "steps_total", "status", "cancel_requested"
    done, total, status, is_cancelled = Job.objects.values_list(*fields).get(id=job.id)
    doing = job.title
    if is_cancelled or status == Status.QUEUED:
        doing += " (cancelling)" if is_cancelled else " (queued)"
    names = _running(job)
    return done, total, f"{doing}: {', '.join(names)}" if names else doing


def _running(job: Job) -> list[str]:
    """Its steps, and a batch's nodes: more than a line can hold."""
    kinds = job.steps, job.results
    rows = (kind.filter(status=Status.RUNNING).order_by("started_at")[:30] for kind in kinds)
    return [name for each in rows for name in each.values_list("name", flat=True)]
