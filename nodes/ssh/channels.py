"""Mends a race in paramiko's channels."""

import threading
from typing import Any

import paramiko
from paramiko.common import cMSG_CHANNEL_CLOSE


class SilentAfterClose:
    """Stands between one channel and its transport.

    paramiko sees that a channel is open, lets go of its lock, and then sends. If the command ends
    in between, the input follows the close, and sshd drops the whole connection.
    """

    def __init__(self, transport: Any) -> None:
        self._transport, self._lock, self._is_closed = transport, threading.Lock(), False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def _send_user_message(self, message: paramiko.Message) -> None:
        with self._lock:
            if not self._is_closed:
                self._is_closed = message.asbytes().startswith(cMSG_CHANNEL_CLOSE)
                self._transport._send_user_message(message)


def mended(channel: paramiko.Channel) -> paramiko.Channel:
    vars(channel)["transport"] = SilentAfterClose(channel.transport)
    return channel
