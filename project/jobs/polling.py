"""Many steps wait on the same sort of thing; one call reads them all."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from project.jobs.loop import Promise
from project.jobs.run import Run

V = TypeVar("V")


class Poller(Generic[V]):
    def __init__(self, run: Run, read: Callable[[Sequence[str]], Mapping[str, V]]) -> None:
        self._run = run
        self._read = read
        self._waiting: list[tuple[str, Promise[None]]] = []
        self._next: Promise[Mapping[str, V]] = Promise(run.loop)

    async def look(self, key: str, within: float) -> V | None:
        """What the next read says of the key. That is in `within` seconds, or with a sooner one."""
        self._run.stop_if_cancelled()
        answer, timer = self._next, self._run.loop.timer(within)
        self._waiting.append((key, timer))
        await timer
        if answer is self._next:
            batch, self._waiting, self._next = self._waiting, [], Promise(self._run.loop)
            for _, other in batch:
                other.settle()
            # On its own, as this step may be abandoned while the others still wait.
            self._run.loop.spawn(self._answer(answer, [key for key, _ in batch]))
        return (await answer).get(key)

    async def _answer(self, answer: Promise[Mapping[str, V]], keys: Sequence[str]) -> None:
        try:
            answer.settle(await self._run.read(self._read, keys))
        except Exception as error:
            answer.settle(error=error)
