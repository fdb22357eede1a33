"""The one graph runner: a step starts the moment that its own dependencies have succeeded."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cached_property

from django.utils import timezone

from project.db import DATABASE_AWAY
from project.jobs.loop import Promise, Work, noticing_a_pause
from project.jobs.models import Status, Step
from project.jobs.run import Cancelled, Failure, Run

log = logging.getLogger(__name__)


def as_failure(error: Exception) -> Failure:
    """A fault in Stackyard itself also ends only its step, with a trace in the worker's log."""
    if isinstance(error, Failure):
        return error
    if isinstance(error, DATABASE_AWAY):
        raise error
    # The error's own text may quote a secret, so only the job, which masks it, gets that.
    trace = (type(error), Exception(type(error).__name__), error.__traceback__)
    log.error("A job met an unexpected error.", exc_info=trace)
    return Failure(f"Unexpected {type(error).__name__}: {error}")


class Steps:
    """Runs graphs for a job. A step may run a graph of its own."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @cached_property
    def _earlier(self) -> dict[str, Step]:
        return {step.name: step for step in self._run.job.steps.all()}

    async def graph(
        self,
        needs: Mapping[str, Collection[str]],
        body: Callable[[str], Work[None]],
        skip: Callable[[str], None] = lambda _: None,
        prefix: str = "",
        failed: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Runs `body` for each name. Branches that a failure does not touch go on to their end;
        then `skip` is told of each name that never started, and the first failure is raised.

        `prefix` makes the names unique within the job. `failed` hears of each failure at once.
        """
        run = self._run
        missing = {name: len(needed) for name, needed in needs.items()}
        dependents = defaultdict(list)
        for name, needed in needs.items():
            for need in needed:
                dependents[need].append(name)
        failures: list[Exception] = []
        running: list[Promise[None]] = []

        async def step(name: str, after: str = "") -> None:
            if run.cancelled:
                return
            del missing[name]
            try:
                after = await self._recorded(prefix + name, after, body, name)
            except (Failure, Cancelled) as error:
                failures.append(error)
                failed(name)
                return
            finally:
                run.steps_done += 1
            for dependent in dependents.get(name, ()):
                missing[dependent] -= 1
                if not missing[dependent]:
                    running.append(run.loop.spawn(step(dependent, after)))

        run.steps_total += len(needs)
        running.extend(run.loop.spawn(step(name)) for name, count in missing.items() if not count)
        while running:
            await running.pop()
        for name in missing:
            skip(name)
        if failures:
            raise failures[0]
        if missing:
            raise Cancelled if run.cancelled else Failure("The steps wait for each other.")

    async def _recorded(
        self, name: str, after: str, body: Callable[[str], Work[None]], key: str
    ) -> str:
        """Runs a step, unless it failed in an earlier turn, and keeps its row. Returns the step
        that its dependents waited for: itself, or `after` if it took no time."""
        row = self._earlier.get(name)
        if row and row.status == Status.FAILED:
            raise Failure(row.error)
        started = timezone.now()

        def record() -> Step:
            nonlocal row
            row = row or Step(job_id=self._run.job.id, name=name, after=after, started_at=started)
            self._run.ledger.save(row)
            return row

        def end(status: Status, error: str = "") -> None:
            step = record()
            step.status, step.error, step.finished_at = status, error, timezone.now()

        try:
            await noticing_a_pause(body(key), record)
        except Cancelled:
            end(Status.CANCELLED)
            raise
        except Exception as error:
            failure = as_failure(error)
            end(Status.FAILED, self._run.clean(str(failure)))
            raise failure from None
        if row and row.status == Status.RUNNING:
            end(Status.SUCCEEDED)
        return name if row else after
