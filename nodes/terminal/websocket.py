"""The life of one terminal's WebSocket. `project.asgi` brings it here."""

import asyncio
import io
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from pydantic import ValidationError

from nodes.terminal import actions, admission
from nodes.terminal.relay import GARBLED, LEFT, Browser, Relay
from nodes.terminal.screen import Size
from project.errors import Refused

T = TypeVar("T")

MOST_TERMINALS = 100
MOST_FOR_ONE_USER = 20
CHECK_SECONDS = 3.0
THREADS = 4
"""To read, to write, to check and to close. None may wait for another."""

_open: Counter[str] = Counter()


async def serve(scope: dict[str, Any], receive: Any, send: Any, network: str, pk: UUID) -> None:
    browser, request = Browser(receive, send), ASGIRequest(scope | {"method": "GET"}, io.BytesIO())
    await receive()
    with suppress(OSError):  # The browser has left.
        if admission.is_from_the_dashboard(request):
            # Other refusals come after this, since a page cannot read why a handshake failed.
            await send({"type": "websocket.accept"})
            await browser.tell(closed=await _outcome(browser, request, network, pk))
        await send({"type": "websocket.close"})


async def _outcome(browser: Browser, request: ASGIRequest, network: str, pk: UUID) -> str:
    threads = ThreadPoolExecutor(THREADS, "terminal")
    admit = partial(_in_thread, threads, partial(admission.admit, request, network, pk))
    try:
        size = _size_in(request)
        access, node = await admit()
        with _seat(access.actor):
            terminal = await _in_thread(threads, partial(actions.open_terminal, access, node, size))
            relay, why = Relay(browser, terminal.line, threads), "Stackyard ended it."
            try:
                why = await _first_of(relay.listen(), relay.write(), relay.read(), _watch(admit))
            finally:
                await _in_thread(threads, partial(terminal.close, why))
            return why
    except Refused as refusal:
        return str(refusal)
    finally:
        threads.shutdown(wait=False)


def _size_in(request: ASGIRequest) -> Size:
    try:
        return Size.model_validate(request.GET.dict())
    except ValidationError:
        raise Refused(GARBLED) from None


@contextmanager
def _seat(user: str) -> Iterator[None]:
    if _open[user] >= MOST_FOR_ONE_USER:
        raise Refused(f"You have {MOST_FOR_ONE_USER} terminals open, which is the most. Close one.")
    if _open.total() >= MOST_TERMINALS:
        raise Refused(f"{MOST_TERMINALS} terminals are open, which is the most. Try again later.")
    _open[user] += 1
    try:
        yield
    finally:
        _open[user] -= 1


async def _watch(admit: Callable[[], Awaitable[object]]) -> str:
    try:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            await admit()
    except Refused as refusal:
        return str(refusal)


async def _first_of(*loops: Coroutine[None, None, str]) -> str:
    tasks = [asyncio.create_task(loop) for loop in loops]
    try:
        return await next(asyncio.as_completed(tasks))
    except OSError:
        return LEFT
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _in_thread(threads: Executor, work: Callable[[], T]) -> T:
    def with_the_database() -> T:
        try:
            return work()
        finally:
            connection.close()

    return await asyncio.wrap_future(threads.submit(with_the_database))
