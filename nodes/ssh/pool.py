"""Keeps connections open between commands: signing in costs fifty times as much as a command."""

import socket
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import paramiko

from nodes.ssh import client

IDLE_SECONDS = 120
SIGN_IN_SECONDS = 30
KEEP_ALIVE_SECONDS = 30
MOST_CHANNELS = 8
"""sshd allows ten on a connection."""


class Login(NamedTuple):
    machine: Hashable
    user: str
    private_key: str
    certificate: str = ""


class _Slot:
    def __init__(self) -> None:
        self.opening = threading.Lock()
        self.channels = threading.Semaphore(MOST_CHANNELS)
        self.session: client.Session | None = None
        self.host_key = ""
        """The session's, which paramiko does not tell once the connection is lost."""
        self.users = 0
        self.used = time.monotonic()


_slots: dict[Login, _Slot] = {}
_lock = threading.Lock()


@contextmanager
def session(
    login: Login, host_key: str | None, dial: Callable[[], socket.socket], timeout: float
) -> Iterator[client.Session]:
    """The timeout, in seconds, covers signing in, and then all that is done with the session.
    With no `host_key` this is a first contact."""
    with _slot_for(login) as slot, slot.channels:
        with slot.opening:
            if slot.session and host_key and slot.host_key != host_key.split()[1]:
                slot.session.transport.close()
            if not (slot.session and slot.session.transport.is_active()):
                slot.session = _open(login, host_key, dial(), min(timeout, SIGN_IN_SECONDS))
                slot.host_key = slot.session.host_key.split()[1]
            opened = slot.session
        with client.deadline(client.socket_of(opened.transport), timeout):
            yield opened


def _open(
    login: Login, host_key: str | None, sock: socket.socket, timeout: float
) -> client.Session:
    with ExitStack() as unless_it_works:
        unless_it_works.enter_context(sock)
        transport = unless_it_works.enter_context(paramiko.Transport(sock))
        with client.deadline(sock, timeout):
            client.sign_in(transport, host_key, login.user, login.private_key, login.certificate)
        unless_it_works.pop_all()
    sock.settimeout(2)  # As paramiko has it, each idle connection wakes ten times a second.
    transport.set_keepalive(KEEP_ALIVE_SECONDS)
    return client.Session(transport)


@contextmanager
def _slot_for(login: Login) -> Iterator[_Slot]:
    with _lock:
        if not _slots:
            threading.Thread(target=_close_the_idle, name="ssh-pool", daemon=True).start()
        slot = _slots.setdefault(login, _Slot())
        slot.users += 1
    try:
        yield slot
    finally:
        with _lock:
            slot.users, slot.used = slot.users - 1, time.monotonic()


def _close_the_idle() -> None:
    """Ends with the last connection."""
    while True:
        time.sleep(IDLE_SECONDS / 4)
        with _lock:
            for login, slot in list(_slots.items()):
                if not slot.users and time.monotonic() - slot.used > IDLE_SECONDS:
                    del _slots[login]
                    if slot.session:
                        slot.session.transport.close()
            if not _slots:
                return
