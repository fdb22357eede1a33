"""Answers the polls of a live page together, so that more watchers are hardly more work.

A poll waits in the event loop, with no thread or connection, for its page's next round. The round
checks who each one is, and puts one poll to Django: for all, if the view is the same for any role,
or else for each audience. No answer is kept beyond the round.
"""

import asyncio
import io
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.db import connection, connections
from django.urls import Resolver404, resolve

from project.db import DATABASE_AWAY
from project.views.live import STAMP, Update
from project.views.viewers import Audience, Viewer, viewers

Application: TypeAlias = Callable[[dict[str, Any], Any, Any], Awaitable[None]]

SECONDS = 0.5
"""Between rounds. It is short too because a browser has only six connections to a host."""
LONGEST_TURN = 0.5
"""Pages take turns in one thread. A round that takes longer keeps it, and the rest get another."""
_STAMP = STAMP.lower().encode()

logger = logging.getLogger(__name__)


class Page(NamedTuple):
    host: bytes
    path: str
    query: bytes


class Answer(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


@dataclass
class Poll:
    scope: dict[str, Any]
    cookie: str
    stamp: str
    answer: Answer | None = None


Group: TypeAlias = list[tuple[Poll, Viewer]]


class Round:
    def __init__(self) -> None:
        self.polls: list[Poll] = []
        self.over = asyncio.Event()


class Rounds:
    """Whatever a round leaves unanswered, such as a stranger's poll, goes on to `pages`."""

    def __init__(self, pages: Application) -> None:
        self._pages = pages
        self._django = BaseHandler()
        self._django.load_middleware()
        self._thread = ThreadPoolExecutor(1, "rounds")
        self._turn = asyncio.Lock()
        self._next: defaultdict[Page, Round] = defaultdict(Round)
        self._watched: dict[Page, asyncio.Task[None]] = {}

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        is_poll = scope["method"] == "GET" and _STAMP in headers
        if not (is_poll and (answer := await self._wait(scope, headers))):
            await self._pages(scope, receive, send)
            return
        status, fields, body = answer
        if body:
            fields = [*fields, (b"Content-Length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": fields})
        await send({"type": "http.response.body", "body": body})

    async def _wait(self, scope: dict[str, Any], headers: dict[bytes, bytes]) -> Answer | None:
        page = Page(headers.get(b"host", b""), scope["path"], scope["query_string"])
        cookie, stamp = (headers.get(name, b"").decode("latin-1") for name in (b"cookie", _STAMP))
        coming = self._next[page]
        coming.polls.append(poll := Poll(scope, cookie, stamp))
        if page not in self._watched:
            self._watched[page] = asyncio.create_task(self._keep_up(page))
        await coming.over.wait()
        return poll.answer

    async def _keep_up(self, page: Page) -> None:
        loop = asyncio.get_running_loop()
        while this := self._next.pop(page, None):
            due = loop.time() + SECONDS
            await self._in_turn(page, this.polls)
            this.over.set()
            await asyncio.sleep(due - loop.time())
        del self._watched[page]
        if not self._watched:
            self._thread.submit(connections.close_all)

    async def _in_turn(self, page: Page, polls: list[Poll]) -> None:
        async with self._turn:
            held = asyncio.wrap_future(self._thread.submit(self._hold, page, polls))
            await asyncio.wait([held], timeout=LONGEST_TURN)
            if not held.done():
                self._thread.submit(connections.close_all)
                self._thread.shutdown(wait=False)
                self._thread = ThreadPoolExecutor(1, "rounds")
        await held

    def _hold(self, page: Page, polls: list[Poll]) -> None:
        try:
            self._answer(_by_audience(page, polls))
        except (Resolver404, *DATABASE_AWAY):
            pass  # Django says so to each.
        except Exception:
            logger.exception("A round of polls failed.")
        if connection.errors_occurred:  # Otherwise the thread keeps it for the next round.
            connection.close()

    def _answer(self, groups: dict[Audience, Group]) -> None:
        stamps = {poll.stamp for group in groups.values() for poll, _ in group}
        update = None
        for audience, group in sorted(groups.items()):  # The fewest rights first.
            if not (update and update.serves(audience)):
                update = self._ask(group[0][0], is_needed=len(stamps) > 1)
            if update and update.serves(audience):
                _hand_out(update, audience, group)

    def _ask(self, poll: Poll, *, is_needed: bool) -> Update | None:
        request = ASGIRequest(poll.scope, io.BytesIO())
        if is_needed:  # Someone lacks the partial, whatever has changed.
            del request.META["HTTP_LIVE_STAMP"]
        response = self._django.get_response(request)
        del response["Content-Length"]
        return response if isinstance(response, Update) else None


def _hand_out(update: Update, audience: Audience, group: Group) -> None:
    headers = [(name.encode(), value.encode()) for name, value in update.items()]
    pieces: list[bytes] = []
    for poll, viewer in group:
        if poll.stamp == update.stamp:
            poll.answer = Answer(204, headers, b"")
        else:
            pieces = pieces or update.drawn_for(audience).split(update.csrf_token.encode())
            poll.answer = Answer(200, headers, viewer.csrf_token.encode().join(pieces))


def _by_audience(page: Page, polls: list[Poll]) -> dict[Audience, Group]:
    route = resolve(page.path)
    if route.namespace or "network" not in route.kwargs:  # Such as the API, whose calls may wait.
        return {}
    known = viewers(route.kwargs["network"], {poll.cookie for poll in polls})
    groups = defaultdict(list)
    for poll in polls:
        if viewer := known.get(poll.cookie):
            groups[viewer.audience].append((poll, viewer))
    return groups
