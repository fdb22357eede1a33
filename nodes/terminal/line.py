"""A shell on a node, over a connection of its own. Everything here blocks."""

import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import paramiko

from nodes.ssh import client
from nodes.ssh.channels import mended
from nodes.terminal.screen import Size

CHUNK = 32 * 1024
WINDOW = 4 * CHUNK
"""What the node may send ahead of the reader. All of it is still shown after a Ctrl-C."""
ANSWER_SECONDS = 20.0
PING_SECONDS = 15.0
GONE = (OSError, EOFError, paramiko.SSHException)


class Line:
    """When the connection ends, reads come back empty and writes do nothing."""

    def __init__(self, channel: paramiko.Channel) -> None:
        self._channel = channel

    def read(self) -> bytes:
        with suppress(*GONE):
            return self._channel.recv(CHUNK)
        return b""

    def read_errors(self) -> bytes:
        """With a screen, they come through `read`."""
        with suppress(*GONE):
            return self._channel.recv_stderr(CHUNK)
        return b""

    def write(self, data: bytes) -> None:
        with suppress(*GONE):
            self._channel.sendall(data)

    def end_input(self) -> None:
        with suppress(*GONE):
            self._channel.shutdown_write()

    def resize(self, size: Size) -> None:
        with suppress(*GONE):
            self._channel.resize_pty(size.columns, size.rows)

    def exit_code(self) -> int | None:
        """None if the shell was killed or the connection was lost."""
        code = self._channel.recv_exit_status()
        return None if code < 0 else code


@contextmanager
def connected(
    sock: socket.socket, host_key: str | None, user: str, private_key: str, certificate: str
) -> Iterator[client.Session]:
    """Closes the socket. Raises SSHError."""
    with sock, paramiko.Transport(sock) as transport, ExitStack() as at_the_end:
        at_the_end.callback(_cut, sock)
        with client.deadline(sock, ANSWER_SECONDS):
            client.sign_in(transport, host_key, user, private_key, certificate)
        yield client.Session(transport)


def start_shell(session: client.Session, term: str, size: Size | None) -> Line:
    """With no size, it has no screen. Raises SSHError."""
    transport = session.transport
    with client.deadline(client.socket_of(transport), ANSWER_SECONDS):
        channel = mended(transport.open_session(window_size=WINDOW))
        try:
            if size:
                channel.get_pty(term, size.columns, size.rows)
            channel.invoke_shell()
        except paramiko.SSHException as error:
            raise client.SSHError("Its sshd gives this user no terminal.") from error
    threading.Thread(target=_ping, args=[transport], name="terminal-ping", daemon=True).start()
    return Line(channel)


def _ping(transport: paramiko.Transport) -> None:
    """Keeps firewalls from forgetting an idle line, and cuts one whose node has fallen silent."""
    with suppress(client.SSHError):
        transport.join(PING_SECONDS)
        while transport.is_active():
            with client.deadline(client.socket_of(transport), ANSWER_SECONDS):
                transport.global_request("keepalive@openssh.com")
            transport.join(PING_SECONDS)


def _cut(sock: socket.socket) -> None:
    """Ends the wait of every thread that is on the line, which closing alone does not."""
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)
