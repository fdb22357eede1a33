"""Passes bytes between a WebSocket and a line, never more than the far side has made room for.

Binary frames are the terminal's bytes, and text frames are JSON:

    from the browser   {"shown": BYTES}   {"size": {"columns": N, "rows": N}}
    to the browser     {"room": BYTES}    {"closed": "A sentence."}

TCP alone cannot hold either side back: a browser reads without limit, and if the server stopped
reading during a long paste, it would miss the `shown` that lets the node go on.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel, NonNegativeInt, ValidationError

from nodes.terminal.actions import ending
from nodes.terminal.screen import Size

if TYPE_CHECKING:
    from nodes.terminal.line import Line

MOST_UNSHOWN = 128 * 1024
MOST_UNWRITTEN = 128 * 1024
LEFT = "The browser left."
GARBLED = "The browser sent something that a terminal does not take."


class Browser(NamedTuple):
    receive: Callable[[], Awaitable[Mapping[str, Any]]]
    send: Callable[[Mapping[str, Any]], Awaitable[None]]
    """Raises OSError once it has left."""

    async def tell(self, **note: object) -> None:
        await self.send({"type": "websocket.send", "text": json.dumps(note)})


class Note(BaseModel, extra="forbid"):
    shown: NonNegativeInt = 0
    size: Size | None = None


class Relay:
    """Its three loops run together. The first to end says why."""

    def __init__(self, browser: Browser, line: "Line", threads: Executor) -> None:
        self._browser, self._line, self._threads = browser, line, threads
        self._unshown = 0
        self._caught_up = asyncio.Event()
        self._typed = bytearray()
        self._size: Size | None = None
        self._has_input = asyncio.Event()

    async def listen(self) -> str:
        while (message := await self._browser.receive())["type"] == "websocket.receive":
            if (data := message.get("bytes")) is not None:
                if len(self._typed) + len(data) > MOST_UNWRITTEN:
                    return GARBLED
                self._typed += data
                self._has_input.set()
                continue
            try:
                self._heed(Note.model_validate_json(message["text"]))
            except ValidationError:
                return GARBLED
        return "Stackyard was stopped." if message.get("code") == 1012 else LEFT

    def _heed(self, note: Note) -> None:
        self._unshown = max(0, self._unshown - note.shown)
        if self._unshown < MOST_UNSHOWN:
            self._caught_up.set()
        if note.size:
            self._size = note.size
            self._has_input.set()

    async def write(self) -> str:
        await self._browser.tell(room=MOST_UNWRITTEN)
        while True:
            await self._has_input.wait()
            self._has_input.clear()
            size, self._size, data = self._size, None, bytes(self._typed)
            if size:
                await asyncio.wrap_future(self._threads.submit(self._line.resize, size))
            if data:
                await asyncio.wrap_future(self._threads.submit(self._line.write, data))
                del self._typed[: len(data)]
                await self._browser.tell(room=len(data))

    async def read(self) -> str:
        while data := await asyncio.wrap_future(self._threads.submit(self._line.read)):
            self._unshown += len(data)
            await self._browser.send({"type": "websocket.send", "bytes": data})
            if self._unshown >= MOST_UNSHOWN:
                self._caught_up.clear()
                await self._caught_up.wait()
        return ending(await asyncio.wrap_future(self._threads.submit(self._line.exit_code)))
