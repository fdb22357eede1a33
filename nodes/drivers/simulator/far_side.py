"""The simulated cloud's own thread, and so its own database connection and its own commits."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from django.db import connection, transaction

from nodes.drivers.contract import DriverError
from nodes.drivers.simulator.cloud import let_go
from project.db import DATABASE_AWAY, writing

T = TypeVar("T")

_thread = ThreadPoolExecutor(1, "simulator")
_changes: deque[tuple[Callable[[], Any], Future[Any]]] = deque()


def ask(request: Callable[[], T]) -> T:
    return _thread.submit(_serve, request).result()


def change(request: Callable[[], T]) -> T:
    """Changes that come together share a commit, and none is answered before it."""
    answer: Future[T] = Future()
    _changes.append((request, answer))
    _thread.submit(_make_changes)
    return answer.result()


def _serve(request: Callable[[], T]) -> T:
    try:
        return request()
    except DATABASE_AWAY as error:
        connection.close()
        raise DriverError(f"The simulator is unavailable: {error}", passing=True) from None


def _make_changes() -> None:
    batch = [_changes.popleft() for _ in range(len(_changes))]
    try:
        outcomes = _serve(partial(_commit, [request for request, _ in batch])) if batch else []
    except Exception as error:
        outcomes = [error] * len(batch)
    for (_, answer), outcome in zip(batch, outcomes, strict=True):
        (answer.set_exception if isinstance(outcome, Exception) else answer.set_result)(outcome)


def _commit(requests: list[Callable[[], Any]]) -> list[Any]:
    with writing():
        let_go()
        # Refusals are rare, and a savepoint for each request costs as much as the request.
        outcomes = _outcome(lambda: [request() for request in requests])
        if isinstance(outcomes, list):
            return outcomes
        return [_outcome(request) for request in requests]


def _outcome(request: Callable[[], Any]) -> Any:
    """One that is refused leaves nothing behind, and spoils no other."""
    try:
        with transaction.atomic():
            return request()
    except DATABASE_AWAY:
        raise
    except Exception as error:
        return error
