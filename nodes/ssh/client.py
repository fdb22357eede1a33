"""Runs a command on a node."""

import base64
import functools
import io
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, cast

import paramiko
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from nodes.ssh.channels import mended
from nodes.ssh.keys import load_private
from nodes.ssh.streams import Sink, drain
from nodes.ssh.watchdog import alarm

OUTPUT_LIMIT = 1024 * 1024
CHANNEL_SECONDS = 10
PIECE_BYTES = 256 * 1024
START = "stackyard-output-starts"
CIPHERS = ("aes128-gcm@openssh.com", "aes256-gcm@openssh.com", "aes128-ctr", "aes256-ctr")


class SSHError(Exception):
    """In words for an operator."""


class HostKeyChanged(SSHError):
    pass


class CutShort(SSHError):
    """The command was sent, and no exit status came."""


class Stale(SSHError):
    """A connection had died unnoticed, as when its node restarted. A new one may work."""


class Result(NamedTuple):
    exit_code: int
    stdout: str
    """Its end, if it was longer than the limit. Likewise stderr."""
    stderr: str


class Session(NamedTuple):
    transport: paramiko.Transport

    @property
    def host_key(self) -> str:
        key = self.transport.get_remote_server_key()
        return f"{key.get_name()} {key.get_base64()}"

    def run(
        self,
        command: str,
        output_limit: int = OUTPUT_LIMIT,
        stdin: bytes = b"",
        is_over: Callable[[], bool] = lambda: False,
    ) -> Result:
        """Leaves out of stdout what the login printed first, as by an `echo` in .bashrc."""
        stdout, stderr, mark = bytearray(), bytearray(), f"{START}\n".encode()
        exit_code = self.stream(
            f"echo {START}; {command}",
            _keeping_the_end(stdout, len(mark) + output_limit),
            _keeping_the_end(stderr, output_limit),
            stdin=stdin,
            is_over=is_over,
        )
        if exit_code is None:
            raise SSHError("The command was given up.")
        stdout = stdout.split(mark, 1)[-1][-output_limit:]
        return Result(exit_code, stdout.decode(errors="replace"), stderr.decode(errors="replace"))

    def stream(
        self,
        command: str,
        stdout: Sink,
        stderr: Sink,
        *,
        stdin: bytes = b"",
        is_over: Callable[[], bool] = lambda: False,
    ) -> int | None:
        """The exit status. Once `is_over`, it gives None and leaves the command running."""
        with _open_channel(self.transport) as channel:
            if is_over():
                return None
            channel.exec_command(command)
            with suppress(OSError):  # It has ended without reading, and its output will say why.
                for start in range(0, len(stdin), PIECE_BYTES):  # `sendall` copies what is left.
                    channel.sendall(stdin[start : start + PIECE_BYTES])
            channel.shutdown_write()
            exit_code = drain(channel, stdout, stderr, is_over)
        if exit_code is not None and exit_code < 0:
            raise CutShort("The command was killed, or the connection was lost, before it ended.")
        return exit_code


@contextmanager
def connected(
    sock: socket.socket, *, host_key: str | None, user: str, private_key: str, timeout: float
) -> Iterator[Session]:
    """Closes the socket. The timeout, in seconds, covers signing in and all that is then done.

    With no `host_key` this is a first contact, and the caller pins the session's.
    """
    with sock, deadline(sock, timeout), paramiko.Transport(sock) as transport:
        sign_in(transport, host_key, user, private_key)
        yield Session(transport)


def socket_of(transport: paramiko.Transport) -> socket.socket:
    return cast(socket.socket, transport.sock)


def sign_in(
    transport: paramiko.Transport,
    host_key: str | None,
    user: str,
    private_key: str,
    certificate: str = "",
) -> None:
    if (sock := socket_of(transport)).family != socket.AF_UNIX:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # 4 ms, not 45.
    transport.get_security_options().ciphers = CIPHERS
    if host_key:
        start_with(transport, host_key)
    else:
        transport.start_client()
    try:
        transport.auth_publickey(user, _parse_private(private_key, certificate))
    except paramiko.AuthenticationException as error:
        raise SSHError(f'It refused the key for the user "{user}".') from error


@contextmanager
def deadline(sock: socket.socket, timeout: float) -> Iterator[None]:
    """Cuts the connection, which ends every wait: not all of paramiko's take a timeout."""
    expired = threading.Event()

    def cut() -> None:
        expired.set()
        with suppress(OSError):
            sock.shutdown(socket.SHUT_RDWR)

    try:
        with alarm(timeout, cut):
            yield
    except (SSHError, paramiko.SSHException, OSError, EOFError) as error:
        if expired.is_set():
            raise SSHError(f"SSH did not finish within {timeout:g} s.") from error
        if isinstance(error, SSHError):
            raise
        raise SSHError(f"SSH failed: {str(error) or 'the node closed the connection'}") from error


def start_with(transport: paramiko.Transport, host_key: str) -> None:
    kind = host_key.split()[0]
    options = transport.get_security_options()
    # A node has several keys, and shows the first kind that is asked for.
    asked = "rsa-sha2" if kind == "ssh-rsa" else kind
    options.key_types = sorted(options.key_types, key=lambda one: not one.startswith(asked))
    transport.start_client()
    shown = transport.get_remote_server_key()
    if shown.asbytes() != base64.b64decode(host_key.split()[1]):
        raise HostKeyChanged(f"Its host key has changed. It is now {shown.fingerprint}.")


@functools.lru_cache(maxsize=64)
def _parse_private(text: str, certificate: str) -> paramiko.PKey:
    key = _as_paramiko_has_it(text)
    if certificate:
        key.load_certificate(paramiko.Message(base64.b64decode(certificate.split()[1])))
    return key


def _as_paramiko_has_it(text: str) -> paramiko.PKey:
    try:
        key = load_private(text)
    except ValueError as error:
        raise SSHError(str(error)) from error
    if isinstance(key, rsa.RSAPrivateKey):
        return paramiko.RSAKey(key=key)
    kind = paramiko.ECDSAKey if isinstance(key, ec.EllipticCurvePrivateKey) else paramiko.Ed25519Key
    return kind.from_private_key(io.StringIO(text))


def _open_channel(transport: paramiko.Transport) -> paramiko.Channel:
    try:
        return mended(transport.open_session(timeout=CHANNEL_SECONDS))
    except paramiko.ChannelException:
        raise
    except (paramiko.SSHException, OSError, EOFError) as error:
        transport.close()
        raise Stale("The connection was lost before anything was sent.") from error


def _keeping_the_end(kept: bytearray, limit: int) -> Sink:
    def add(chunk: bytes) -> None:
        kept.extend(chunk)
        del kept[:-limit]

    return add
