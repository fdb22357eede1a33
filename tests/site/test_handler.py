"""Requests share a few threads, and none waits for another."""

import asyncio
import threading
from datetime import timedelta

import pytest
from django.db import connection, connections
from django.http import HttpResponse
from django.utils import timezone

from project.api import waiting
from project.views.handler import MOST_IDLE, Handler


@pytest.fixture
def serve(transactional_db):
    """Runs `view` for that many requests at once, and gives each one's thread and connection."""
    handler = Handler()

    def serve(count=1, view=lambda: None):
        seen = []

        def get_response(_):
            connection.ensure_connection()
            seen.append((threading.current_thread(), connections["default"]))
            view()
            return HttpResponse()

        async def together():
            await asyncio.gather(*(handler.get_response_async(None) for _ in range(count)))

        handler.get_response = get_response
        asyncio.run(together())
        return seen

    yield serve
    barrier = threading.Barrier(MOST_IDLE)
    serve(MOST_IDLE, lambda: (barrier.wait(30), connection.close()))


def test_requests_that_wait_keep_no_other_out_and_few_threads_stay(serve):
    barrier = threading.Barrier(40)
    burst = serve(40, lambda: barrier.wait(30))
    still_open = [each for _, each in burst if each.connection]
    assert len(still_open) == (MOST_IDLE if connection.vendor == "sqlite" else 0)
    assert serve()[0] in burst


def test_a_connection_that_failed_is_not_used_again(serve):
    [(_, used)] = serve(1, lambda: setattr(connection, "errors_occurred", True))
    assert used.connection is None


@pytest.fixture
def job(yard):
    return yard.network.jobs.create(title="Later", wake_at=timezone.now() + timedelta(days=1))


def test_a_wait_ends_when_its_client_goes_away(job):
    handler, begun, ended = Handler(), threading.Event(), threading.Event()

    def get_response(_):
        begun.set()
        waiting.awaited(job, 60)
        connection.close()
        ended.set()

    async def leave():
        request = asyncio.create_task(handler.get_response_async(None))
        await asyncio.to_thread(begun.wait, 30)
        request.cancel()
        await asyncio.wait([request])

    handler.get_response = get_response
    asyncio.run(leave())
    assert ended.wait(30)


@pytest.mark.parametrize(("room", "held"), [(1, True), (0, False)])
def test_only_so_many_waits_hold_a_connection_between_looks(job, monkeypatch, room, held):
    monkeypatch.setattr(waiting, "_prompt", threading.BoundedSemaphore(room))
    monkeypatch.setattr(waiting, "SLOW_SECONDS", 0)
    seen = []

    def one_look(*_):
        connection.ensure_connection()
        yield
        seen.append(connection.connection is not None)

    monkeypatch.setattr(waiting, "while_active", one_look)
    for _ in range(2):
        waiting.awaited(job, 60)
    assert seen == [held, held]
