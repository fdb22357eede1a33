"""Reaches a port through another machine's sshd."""

import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

import paramiko

from nodes.ssh import client
from nodes.ssh.channels import mended


class NoWayOn(OSError):
    """The jump host let Stackyard in, and did not reach the address."""


def through(
    sock: socket.socket,
    *,
    host_key: str | None,
    user: str,
    private_key: str,
    to: tuple[str, int],
    timeout: float,
    dial_timeout: float,
    certificate: str = "",
    met: Callable[[str], object] = str,
) -> socket.socket:
    """A connection to `to`. Closing it closes `sock`, which leads to the jump host.

    `met` is told the jump host's key, which is news at a first contact, with no `host_key`.
    """
    with ExitStack() as held:
        held.enter_context(sock)
        transport = held.enter_context(paramiko.Transport(sock))
        with client.deadline(sock, timeout):
            client.sign_in(transport, host_key, user, private_key, certificate)
        met(client.Session(transport).host_key)
        try:
            channel = transport.open_channel("direct-tcpip", to, ("", 0), timeout=dial_timeout)
        except (paramiko.SSHException, EOFError) as error:
            reason = error.text if isinstance(error, paramiko.ChannelException) else "timed out"
            raise NoWayOn(f"from the jump host: {reason}") from error
        channel = mended(channel)
        near, far = socket.socketpair()
        held.enter_context(far)
        threading.Thread(target=_relay, args=[far, channel, held.pop_all()], daemon=True).start()
    return near


def key_shown(sock: socket.socket, pinned: str, timeout: float) -> str:
    """A host's key, of the pinned one's kind if it has one. Nothing is sent to sign in."""
    with sock, client.deadline(sock, timeout), paramiko.Transport(sock) as transport:
        with suppress(client.HostKeyChanged):
            client.start_with(transport, pinned)
        return client.Session(transport).host_key


def _relay(far: socket.socket, channel: paramiko.Channel, held: ExitStack) -> None:
    with held:
        threading.Thread(target=_copy, args=[channel, far], daemon=True).start()
        _copy(far, channel)


def _copy(source: socket.socket | paramiko.Channel, sink: socket.socket | paramiko.Channel) -> None:
    with suppress(OSError, EOFError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError, EOFError):
        sink.shutdown(socket.SHUT_RDWR)
