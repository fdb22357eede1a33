"""A listener that serves nothing but signals, on the addresses that nodes can reach."""

import asyncio
import json
import logging
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, MutableMapping
from http import HTTPStatus
from typing import Any, TypeAlias

import uvicorn
from allauth.core.internal.ratelimit import truncate_ip
from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import DatabaseError, close_old_connections

from nodes.models import Provider
from project.errors import Conflict, Refused
from stacks.signals import access_keys, crowding, inbox, routes

log = logging.getLogger(__name__)

Message: TypeAlias = MutableMapping[str, Any]
Answer: TypeAlias = tuple[int, routes.Document]
TOO_MANY: Answer = HTTPStatus.TOO_MANY_REQUESTS, {"message": "Too many calls. Wait a minute."}
REFUSALS: dict[type, HTTPStatus] = {
    Conflict: HTTPStatus.CONFLICT,
    inbox.NoSuchHandle: HTTPStatus.NOT_FOUND,
    access_keys.UnknownKey: HTTPStatus.UNAUTHORIZED,
}
IP_FREEBIND = 15
LOOK_FOR_PROVIDERS_EVERY = 2.0


async def application(
    scope: Message,
    receive: Callable[[], Awaitable[Message]],
    send: Callable[[Message], Awaitable[None]],
) -> None:
    body, more = b"", True
    while more and len(body) <= inbox.MOST_BYTES:
        message = await receive()
        if message["type"] != "http.request":
            return
        body, more = body + message.get("body", b""), message.get("more_body", False)
    status, document = await _in_turn(scope, body)
    is_text = isinstance(document, str)
    headers = [(b"content-type", b"text/plain" if is_text else b"application/json")]
    headers.append((b"cache-control", b"no-store"))
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        headers.append((b"retry-after", b"60"))
    text = document if is_text else json.dumps(document)
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": f"{text}\n".encode()})


async def _in_turn(scope: Message, body: bytes) -> Answer:
    address = truncate_ip(scope["client"][0])
    if not crowding.calls.take((address, _secret_in(scope))):
        return TOO_MANY
    lane = crowding.slow_lane if crowding.misses.is_spent(address) else None
    answer = await sync_to_async(_answer, thread_sensitive=not lane, executor=lane)(scope, body)
    is_miss = answer[0] in (HTTPStatus.NOT_FOUND, HTTPStatus.UNAUTHORIZED)
    return TOO_MANY if is_miss and not crowding.misses.take(address) else answer


def _secret_in(scope: Message) -> object:
    headers = dict(scope["headers"])
    match scope["path"].strip("/").split("/"):
        case "stack", *_:
            return headers.get(b"authorization")
        case _, token, *_:
            return token
    return headers.get(b"x-auth-token")


def _answer(scope: Message, body: bytes) -> Answer:
    if len(body) > inbox.MOST_BYTES:
        words = f"A signal has {inbox.MOST_BYTES} bytes at most."
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, {"message": words}
    close_old_connections()
    try:
        return HTTPStatus.OK, routes.answer(scope["method"], scope["path"], scope["headers"], body)
    except Refused as error:
        return REFUSALS.get(type(error), HTTPStatus.BAD_REQUEST), {"message": str(error)}
    except DatabaseError:
        return HTTPStatus.SERVICE_UNAVAILABLE, {"message": "The database is away. Try again."}


def _hosts() -> set[str]:
    if "0.0.0.0" in settings.SIGNAL_HOSTS:
        return {"0.0.0.0"}  # No other address can be bound beside it.
    close_old_connections()
    hosts = {"127.0.0.1", *settings.SIGNAL_HOSTS}
    try:
        hosts.update(provider.connect().signal_host() for provider in Provider.objects.all())
    except DatabaseError as error:
        log.warning("The signal listener cannot read the providers: %s", error)
    return hosts


def _bind(host: str) -> socket.socket:
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if sys.platform == "linux":
        # A bridge's address exists only while a node is on it.
        listener.setsockopt(socket.IPPROTO_IP, IP_FREEBIND, 1)
    try:
        listener.bind((host, settings.SIGNAL_PORT))
        listener.listen()
    except OSError:
        listener.close()
        raise
    return listener


async def _serve(stop: threading.Event) -> None:
    config = uvicorn.Config(
        application,
        lifespan="off",
        ws="none",
        access_log=False,  # A URL holds its token.
        log_config=None,
        http=crowding.Connection,
        timeout_graceful_shutdown=1,
    )
    servers: dict[str, tuple[uvicorn.Server, asyncio.Task[None]]] = {}
    complained = set()
    while not stop.is_set():
        for host in await sync_to_async(_hosts)() - servers.keys():
            try:
                listener = _bind(host)
            except OSError as error:
                if host not in complained:
                    log.warning("No signals on %s:%s: %s", host, settings.SIGNAL_PORT, error)
                complained.add(host)
            else:
                server = uvicorn.Server(config)
                servers[host] = server, asyncio.create_task(server.serve([listener]))
        await asyncio.to_thread(stop.wait, LOOK_FOR_PROVIDERS_EVERY)
    for server, _ in servers.values():
        server.should_exit = True
    await asyncio.gather(*(task for _, task in servers.values()))


def serve(stop: threading.Event) -> None:
    """Call it in a thread other than the main one, where uvicorn would take over Ctrl-C."""
    asyncio.run(_serve(stop))
