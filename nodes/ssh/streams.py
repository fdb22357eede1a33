"""Reads both of a command's streams in one thread."""

import queue
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import paramiko

Sink: TypeAlias = Callable[[bytes], None]

LOOK_EVERY = 0.2
WINDOW_BYTES = 1024 * 1024


class _Bell:
    """An event for both of a channel's buffers, which neither can clear while the other is full."""

    def __init__(self) -> None:
        self._rings: queue.SimpleQueue[None] = queue.SimpleQueue()

    def set(self) -> None:
        if self._rings.empty():
            self._rings.put(None)

    def clear(self) -> None:
        pass

    def wait(self, seconds: float) -> None:
        with suppress(queue.Empty):
            self._rings.get(timeout=seconds)


def drain(
    channel: paramiko.Channel, stdout: Sink, stderr: Sink, is_over: Callable[[], bool]
) -> int | None:
    """The exit status, which is negative if the node told none. None if `is_over` came first."""
    bell: Any = _Bell()
    channel.in_buffer.set_event(bell)
    channel.in_stderr_buffer.set_event(bell)
    while not is_over():
        has_ended = channel.eof_received or channel.closed
        if has_output := channel.recv_ready():
            stdout(channel.recv(WINDOW_BYTES))
        if channel.recv_stderr_ready():
            stderr(channel.recv_stderr(WINDOW_BYTES))
        elif has_output:
            continue
        elif not has_ended:
            bell.wait(LOOK_EVERY)
        elif channel.status_event.wait(LOOK_EVERY):
            return channel.recv_exit_status()
    return None
