"""One worker's turn at a job: all that a job's code may wait on, and the loop that drives it.

A job's code is a coroutine that starts from the top at every turn. It must therefore work from
what is stored, and do only what is left to do.
"""

import time
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, ParamSpec, TypeVar

from django.utils import timezone

from project.db import DATABASE_AWAY
from project.jobs.lease import Lease, LeaseLost, from_now
from project.jobs.ledger import MOST_ROWS, EventRow, Ledger
from project.jobs.loop import Loop, Promise, Work
from project.jobs.masking import Masker
from project.jobs.models import Job, Level

P = ParamSpec("P")
T = TypeVar("T")

LOOK_EVERY = 0.2
"""Seconds between looks at the job's row, for a cancel or a nudge."""
PARK_AFTER = 5.0
"""A job with nothing to do for this long gives its slot back."""
MOST_MESSAGE = 8000


class Cancelled(Exception):
    def __str__(self) -> str:
        return "Cancelled."


class Failure(Exception):
    """Ends a step or a job, with a message for the user."""


class Run:
    def __init__(self, job: Job, lease: Lease) -> None:
        self.job = job
        self.lease = lease
        self.ledger = Ledger(lease)
        self.loop = Loop(fatal=DATABASE_AWAY)
        self.mask = Masker()
        self.steps_done = self.steps_total = 0
        self._next_commit: Promise[None] | None = None
        self._nudge_timers: list[Promise[None]] = []
        self._queues: dict[Hashable, Promise[None]] = {}
        self._looked = time.monotonic()

    @property
    def cancelled(self) -> bool:
        return self.job.cancel_requested

    def stop_if_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled

    def clean(self, message: str) -> str:
        """Text as it may be stored: no secret, of bounded size, and nothing PostgreSQL refuses."""
        text = self.mask(message)[:MOST_MESSAGE].replace("\0", "")
        return text.encode(errors="replace").decode()

    def event(self, about: str, status: str, message: str = "", level: str = Level.INFO) -> None:
        message = message and self.clean(message)
        row = EventRow(self.job.id, timezone.now(), level, about, status, message)
        self.ledger.events.append(row)

    def remember(self, **entries: Any) -> None:
        """Adds to the job's result, which a later turn sees too."""
        self.job.result.update(entries)
        self.ledger.then(lambda: self.lease.job.update(result=self.job.result))

    def committed(self) -> Promise[None]:
        """Settles when all that was written so far is stored, under a lease that still holds."""
        self._next_commit = self._next_commit or Promise(self.loop)
        return self._next_commit

    def at_once(self, write: Callable[[], object]) -> None:
        """Commits a write that may raise, in which case nothing since the last commit is kept."""
        self.ledger.then(write)
        try:
            self.commit()
        finally:
            self.ledger.discard()

    async def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Changes something outside, in a thread, once the intent to do so is stored."""
        await self.committed()
        self.stop_if_cancelled()

        def fenced() -> T:
            self.lease.check()
            self.stop_if_cancelled()
            return function(*args, **kwargs)

        return await self.loop.in_thread(fenced)

    async def read(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Asks or computes something in a thread. It changes nothing, so it needs no commit."""
        self.stop_if_cancelled()
        return await self.loop.in_thread(partial(function, *args, **kwargs))

    async def wind_up(self, function: Callable[[], T]) -> T:
        """Ends something outside that the job began. This alone works after a cancel."""
        await self.committed()
        return await self.loop.in_thread(function)

    @asynccontextmanager
    async def alone(self, key: Hashable) -> AsyncIterator[None]:
        """Of the job's steps that name one key, one at a time is inside, in the order they came."""
        before, mine = self._queues.get(key), Promise[None](self.loop)
        self._queues[key] = mine
        try:
            if before:
                await before
            yield
        finally:
            mine.settle_after(before)  # A step may be abandoned while it still waits.

    async def sleep(self, seconds: float) -> None:
        self.stop_if_cancelled()
        await self.loop.timer(seconds)

    async def nudged(self, most: float) -> None:
        """Sleeps until somebody nudges the job, or for `most` seconds."""
        self.stop_if_cancelled()
        self._nudge_timers.append(timer := self.loop.timer(most))
        await timer

    def nudge(self) -> None:
        while self._nudge_timers:
            self._nudge_timers.pop().settle()

    def drive(self, work: Work[None]) -> Promise[None]:
        """Runs the work to its end, or returns it unsettled after parking the job."""
        main = self.loop.spawn(work)
        while True:
            while self.loop.ready:
                self.loop.ready.popleft()()
                if (len(self.ledger) >= MOST_ROWS or self.lease.wants_renewal) and not main.settled:
                    self.commit()
                    self._look()
            if main.settled:
                return main
            if self._next_commit or len(self.ledger) or self.lease.wants_renewal:
                self.commit()
            self._look()
            if not self.loop.ready:
                if self._park():
                    return main
                self.loop.wait(LOOK_EVERY)

    def commit(self, **job_changes: Any) -> None:
        self.ledger.commit(steps_done=self.steps_done, steps_total=self.steps_total, **job_changes)
        if self._next_commit:
            self._next_commit.settle()
            self._next_commit = None

    def _look(self) -> None:
        if time.monotonic() - self._looked < LOOK_EVERY:
            return
        self._looked = time.monotonic()
        row = self.lease.job.values_list("cancel_requested", "nudges").first()
        if row is None:
            raise LeaseLost
        if row != (self.job.cancel_requested, self.job.nudges):
            self.job.cancel_requested, self.job.nudges = row
            if self.cancelled:
                self.loop.end_timers(Cancelled())
            self.nudge()

    def _park(self) -> bool:
        idle = self.loop.until_next_timer()
        if self.loop.calls_in_flight or idle < PARK_AFTER:
            return False
        # A nudge that came since the last look must not be slept through.
        unchanged = self.lease.job.filter(nudges=self.job.nudges)
        return bool(unchanged.update(lease=None, wake_at=from_now(min(idle, 3600))))
