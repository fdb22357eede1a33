"""Runs a command on a node."""

import base64
import functools
import io
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import NamedTuple, cast

import paramiko
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from nodes.ssh.keys import load_private

OUTPUT_LIMIT = 1024 * 1024
CIPHERS = ("aes128-gcm@openssh.com", "aes256-gcm@openssh.com", "aes128-ctr", "aes256-ctr")


class SSHError(Exception):
    """In words for an operator."""


class HostKeyChanged(SSHError):
    pass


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

    def run(self, command: str, output_limit: int = OUTPUT_LIMIT, stdin: bytes = b"") -> Result:
        return _execute(self.transport, command, output_limit, stdin)


def run(
    sock: socket.socket,
    *,
    host_key: str,
    user: str,
    private_key: str,
    command: str,
    timeout: float,
    output_limit: int = OUTPUT_LIMIT,
) -> Result:
    """Closes the socket. The timeout, in seconds, covers signing in and the command."""
    with connected(
        sock, host_key=host_key, user=user, private_key=private_key, timeout=timeout
    ) as session:
        return session.run(command, output_limit)


@contextmanager
def connected(
    sock: socket.socket, *, host_key: str | None, user: str, private_key: str, timeout: float
) -> Iterator[Session]:
    """With no `host_key` this is a first contact, and the caller pins the session's."""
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
        _start_with(transport, host_key)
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

    timer = threading.Timer(timeout, cut)
    timer.start()
    try:
        yield
    except (SSHError, paramiko.SSHException, OSError, EOFError) as error:
        if expired.is_set():
            raise SSHError(f"SSH did not finish within {timeout:g} s.") from error
        if isinstance(error, SSHError):
            raise
        raise SSHError(f"SSH failed: {str(error) or 'the node closed the connection'}") from error
    finally:
        timer.cancel()


def _start_with(transport: paramiko.Transport, host_key: str) -> None:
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


def _execute(transport: paramiko.Transport, command: str, limit: int, stdin: bytes) -> Result:
    with transport.open_session() as channel, ThreadPoolExecutor(max_workers=1) as pool:
        channel.exec_command(command)
        with suppress(OSError):  # It has ended without reading, and its output will say why.
            channel.sendall(stdin)
        channel.shutdown_write()
        stderr = pool.submit(_tail, channel.makefile_stderr("rb"), limit)
        stdout = _tail(channel.makefile("rb"), limit)
        exit_code = channel.recv_exit_status()
    if exit_code < 0:
        raise SSHError("The command was killed, or the connection was lost, before it ended.")
    return Result(exit_code, stdout, stderr.result())


def _tail(stream: paramiko.ChannelFile, limit: int) -> str:
    kept = bytearray()
    while chunk := stream.read(65536):
        kept += chunk
        del kept[:-limit]
    return kept.decode(errors="replace")
