"""Runs coroutines in one thread, with timers and with blocking calls sent to other threads.

asyncio would do, but Django refuses database queries in a thread where its loop runs, and the
database belongs to this thread alone.
"""

import heapq
import itertools
import queue
import time
import types
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Generic, TypeAlias, TypeVar

T = TypeVar("T")
Work: TypeAlias = Coroutine[Any, Any, T]

MOST_CALLS = 32


class Promise(Generic[T]):
    """A result to come, which any number of coroutines may await."""

    __slots__ = ("_error", "_loop", "_value", "_waiters", "settled")

    def __init__(self, loop: "Loop") -> None:
        self._loop = loop
        self._waiters: list[Callable[[], None]] = []
        self._value: Any = None
        self._error: BaseException | None = None
        self.settled = False

    def settle(self, value: T | None = None, error: BaseException | None = None) -> None:
        """The first word counts."""
        if not self.settled:
            self.settled, self._value, self._error = True, value, error
            self._loop.ready.extend(self._waiters)

    def settle_after(self, other: "Promise[Any] | None") -> None:
        if other and not other.settled:
            other._waiters.append(self.settle)
        else:
            self.settle()

    def result(self) -> T:
        if self._error:
            raise self._error
        value: T = self._value
        return value

    async def ignoring_errors(self) -> None:
        with suppress(Exception):
            await self

    def __await__(self) -> Generator[list[Callable[[], None]], None, T]:
        if not self.settled:
            yield self._waiters
        return self.result()


@types.coroutine
def noticing_a_pause(work: Work[None], notice: Callable[[], object]) -> Generator[Any, None, None]:
    """Awaits the work, and calls `notice` if it cannot end at once."""
    try:
        waiters = work.send(None)
    except StopIteration:
        return
    notice()
    yield waiters
    yield from work.__await__()


class Loop:
    def __init__(self, fatal: tuple[type[Exception], ...]) -> None:
        """A `fatal` error ends the loop, as a `BaseException` does. Others end a coroutine."""
        self.ready: deque[Callable[[], None]] = deque()
        self.calls_in_flight = 0
        self._fatal = fatal
        self._unfinished: dict[Promise[Any], Work[Any]] = {}
        self._timers: list[tuple[float, int, Promise[None]]] = []
        self._order = itertools.count()
        self._pools = [ThreadPoolExecutor(MOST_CALLS, "call")]
        self._answers: queue.SimpleQueue[tuple[Promise[Any], Future[Any]]] = queue.SimpleQueue()

    def spawn(self, work: Work[T]) -> Promise[T]:
        promise: Promise[T] = Promise(self)

        def advance() -> None:
            if promise.settled:  # It was abandoned.
                return
            try:
                work.send(None).append(advance)
                return
            except StopIteration as end:
                promise.settle(end.value)
            except self._fatal:
                raise
            except Exception as error:
                promise.settle(error=error)
            del self._unfinished[promise]

        self._unfinished[promise] = work
        self.ready.append(advance)
        return promise

    def abandon(self, spawned: Promise[Any], error: Exception) -> None:
        """Ends a coroutine where it waits, as a crash would. A call that it made goes on."""
        if work := self._unfinished.pop(spawned, None):
            work.close()
            spawned.settle(error=error)

    def widen(self, calls: int) -> None:
        """From now on, so many calls may be in flight."""
        if calls > MOST_CALLS:
            self._pools.append(ThreadPoolExecutor(calls, "call"))

    def in_thread(self, function: Callable[[], T]) -> Promise[T]:
        promise: Promise[T] = Promise(self)
        self.calls_in_flight += 1
        future = self._pools[-1].submit(function)
        future.add_done_callback(lambda _: self._answers.put((promise, future)))
        return promise

    def timer(self, seconds: float) -> Promise[None]:
        promise: Promise[None] = Promise(self)
        heapq.heappush(self._timers, (time.monotonic() + seconds, next(self._order), promise))
        return promise

    def end_timers(self, error: Exception | None = None) -> None:
        timers, self._timers = self._timers, []
        for *_, promise in timers:
            promise.settle(error=error)

    def until_next_timer(self) -> float:
        while self._timers and self._timers[0][2].settled:
            heapq.heappop(self._timers)
        return self._timers[0][0] - time.monotonic() if self._timers else float("inf")

    def wait(self, most: float) -> None:
        """Blocks until a call answers or a timer is due, and readies all that can go on."""
        timeout = max(0.0, min(most, self.until_next_timer()))
        with suppress(queue.Empty):
            while True:
                promise, future = self._answers.get(timeout=timeout)
                timeout = 0
                self.calls_in_flight -= 1
                error = future.exception()
                promise.settle(None if error else future.result(), error)
        while self.until_next_timer() <= 0:
            heapq.heappop(self._timers)[2].settle()

    def close(self) -> None:
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)
        for work in self._unfinished.values():
            work.close()
