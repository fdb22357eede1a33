"""Fetches a URL that a template names, when a person asks, and from public addresses only."""

import http.client
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from urllib.parse import quote, urljoin, urlsplit

from project.errors import Refused
from project.outbound import Forbidden, connect, is_public

MOST_BYTES = 10 * 2**20
MOST_SECONDS = 20.0
MOST_REDIRECTS = 5


def fetch(url: str, allowed: Callable[[str], bool] = is_public) -> bytes:
    deadline = time.monotonic() + MOST_SECONDS
    for _ in range(MOST_REDIRECTS + 1):
        try:
            location, content = _get(url, allowed, deadline)
            if location is None:
                return content
            url = urljoin(url, location)
        except (OSError, ValueError, http.client.HTTPException) as error:
            late = time.monotonic() >= deadline
            cause = f"it took more than {MOST_SECONDS:g} s" if late else error
            raise Refused(f"{url} could not be fetched: {cause}") from None
    raise Refused(f"{url} was reached after too many redirects.")


def _get(url: str, allowed: Callable[[str], bool], deadline: float) -> tuple[str | None, bytes]:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("only http and https are fetched")
    port = parts.port or (443 if parts.scheme == "https" else 80)
    try:
        raw = connect(parts.hostname, port, max(deadline - time.monotonic(), 0.01), allowed)
    except Forbidden:
        raise ValueError("its address is not public. Upload the file instead") from None
    with (
        raw,
        raw.dup() as handle,
        closing(http.client.HTTPConnection(parts.hostname, parts.port)) as client,
    ):
        # A time-out is for each read, so it would let a server drip bytes for ever.
        alarm = threading.Timer(deadline - time.monotonic(), _cut, [handle])
        alarm.start()
        try:
            client.sock = raw
            if parts.scheme == "https":
                client.sock = ssl.create_default_context().wrap_socket(
                    raw, server_hostname=parts.hostname
                )
            target = quote(
                f"{parts.path or '/'}{parts.query and '?'}{parts.query}", safe="%/?&=:+,;@~"
            )
            client.request("GET", target, headers={"User-Agent": "Stackyard"})
            return _read(client.getresponse(), deadline)
        finally:
            alarm.cancel()


def _read(response: http.client.HTTPResponse, deadline: float) -> tuple[str | None, bytes]:
    if response.status in (301, 302, 303, 307, 308) and (
        location := response.getheader("Location")
    ):
        return location, b""
    if response.status != 200:
        raise ValueError(f"the server answered {response.status}")
    content = response.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES // 2**20} MB")
    if response.length or time.monotonic() >= deadline:
        raise ValueError("the answer was cut short")
    return None, content


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
