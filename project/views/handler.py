"""Django under ASGI, for a site whose middleware and views are all synchronous.

Django's own handler goes to a thread and back for each hook of each middleware, and gives each
request a new thread, in which SQLite reads the whole schema again. Together that is more work than
a small view. Here a request runs in one go, and a few threads stay for the requests that follow.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.db import connection
from django.http import HttpRequest, HttpResponseBase

MOST_IDLE = 4
"""Busy threads have no limit, since a request may wait minutes for a job."""

unwanted: ContextVar[threading.Event] = ContextVar("unwanted")
"""Set when the request's client has gone. Nothing else stops its thread."""


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._idle: list[ThreadPoolExecutor] = []
        self._keeping = threading.Lock()

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        thread = self._idle.pop() if self._idle else ThreadPoolExecutor(1, "request")
        answer = sync_to_async(self._answer, thread_sensitive=False, executor=thread)
        unwanted.set(over := threading.Event())
        try:
            return await answer(request, thread)
        finally:
            over.set()

    def _answer(self, request: HttpRequest, thread: ThreadPoolExecutor) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            # A server has few connections to give, and may drop one that is idle.
            if connection.vendor != "sqlite" or connection.errors_occurred:
                connection.close()
            if not self._keep(thread):
                connection.close()
                thread.shutdown(wait=False)

    def _keep(self, thread: ThreadPoolExecutor) -> bool:
        with self._keeping:
            if has_room := len(self._idle) < MOST_IDLE:
                self._idle.append(thread)
            return has_room
