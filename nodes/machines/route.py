"""The way to a machine's sshd, as data that a thread can use with no database."""

import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from nodes.drivers.contract import DriverError
from nodes.machines.models import Login, endpoint
from nodes.reach.cloud import DIAL_SECONDS, through_jump_host
from project import outbound


@dataclass(unsafe_hash=True)
class Hop:
    id: int
    address: str
    port: int
    user: str
    private_key: str = field(repr=False)
    certificate: str
    host_key: str | None = field(compare=False)
    """None until the first contact, which fills it in."""


@dataclass(frozen=True)
class Route:
    address: str
    port: int
    allow_host: bool
    hop: Hop | None

    @classmethod
    def of(cls, login: Login) -> Self:
        hop = None
        if jump := login.jump:
            key = login.jump_private_key or login.private_key
            certificate = "" if login.jump_private_key else login.certificate
            where = (jump.id, jump.address, jump.port)
            hop = Hop(*where, login.jump_user, key, certificate, jump.host_key or None)
        return cls(login.address, login.port, login.allow_host, hop)

    def dial(self) -> socket.socket:
        try:
            return self._through(self.hop) if self.hop else self.connect(self.address, self.port)
        except outbound.Forbidden as error:
            raise DriverError(f"{error}.") from error
        except OSError as error:
            where = endpoint(self.address, self.port)
            message = f"No answer on {where} ({error.strerror or error})."
            raise DriverError(message, passing=True) from error

    def connect(self, address: str, port: int) -> socket.socket:
        allowed: Callable[[str], bool]
        allowed = outbound.is_a_machine if self.allow_host else outbound.is_elsewhere
        return outbound.connect(address, port, DIAL_SECONDS, allowed)

    def _through(self, hop: Hop) -> socket.socket:
        return through_jump_host(
            endpoint(hop.address, hop.port),
            partial(self.connect, hop.address, hop.port),
            host_key=hop.host_key,
            user=hop.user,
            private_key=hop.private_key,
            certificate=hop.certificate,
            to=(self.address, self.port),
            met=partial(setattr, hop, "host_key"),
        )
