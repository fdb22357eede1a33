"""Mends two races in paramiko's channels."""

import threading
from contextlib import suppress
from typing import Any

import paramiko
from paramiko.common import cMSG_CHANNEL_CLOSE


class SilentAfterClose:
    """Stands between one channel and its transport.

    paramiko sees that a channel is open, lets go of its lock, and then sends. If the command ends
    in between, the input follows the close, and sshd drops the whole connection.

    And the transport's thread answers a close by itself. While keys are being renewed, it would
    wait for a renewal that only it can finish.
    """

    def __init__(self, transport: Any) -> None:
        self._transport, self._lock, self._is_closed = transport, threading.Lock(), False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def _send_user_message(self, message: paramiko.Message) -> None:
        if threading.current_thread() is self._transport and not self.clear_to_send.is_set():
            threading.Thread(target=self._send_aside, args=[message], daemon=True).start()
            return
        with self._lock:
            if not self._is_closed:
                self._is_closed = message.asbytes().startswith(cMSG_CHANNEL_CLOSE)
                self._transport._send_user_message(message)

    def _send_aside(self, message: paramiko.Message) -> None:
        with suppress(paramiko.SSHException, OSError, EOFError):  # The connection's users are told.
            self._send_user_message(message)


def mended(channel: paramiko.Channel) -> paramiko.Channel:
    vars(channel)["transport"] = SilentAfterClose(channel.transport)
    return channel
