"""All that it takes to sign in to a node, as data that a thread can use with no database."""

import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING
from uuid import UUID

from django.db.models import F

from nodes.drivers.contract import Driver, DriverError
from nodes.machines.models import JumpHost, Lease, Login
from nodes.machines.route import Route
from nodes.models import Asset, HostKey
from project.networks.models import Network

if TYPE_CHECKING:
    from nodes.ssh.client import Session

USER = "stackyard"
_AS_ROOT = 'if [ "$(id -u)" = 0 ]; then sh -s; else sudo -n sh -s; fi'


class NoWayIn(Exception):
    """In words for an operator. It may well pass, as when the node is still starting."""


class WrongHostKey(NoWayIn):
    pass


@dataclass
class Door:
    machine: UUID
    """The asset under which its host key is pinned."""
    dial: Callable[[], socket.socket]
    user: str
    private_key: str = field(repr=False)
    host_key: str | None
    """None until the first contact."""
    proven: bool
    """Stackyard has signed in under that key, or the provider has told it."""
    certificate: str = ""
    sudo: bool = True
    route: Route | None = None
    """Where a `Login` says how to get there, and no driver does."""

    @property
    def root_shell(self) -> str:
        """Runs a script from standard input, as root where the login has sudo."""
        return _AS_ROOT if self.sudo else "sh -s"

    @contextmanager
    def session(self, timeout: float) -> Iterator["Session"]:
        """Blocks. Raises NoWayIn. Unless it is `proven`, the caller then calls `pin`."""
        from nodes.ssh import pool  # paramiko is slow to import.

        login = pool.Login(
            (self.machine, self.route), self.user, self.private_key, self.certificate
        )
        with self.explaining(), pool.session(login, self.host_key, self.dial, timeout) as session:
            yield session

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns whatever keeps Stackyard out into NoWayIn."""
        from nodes.ssh import client

        try:
            yield
        except client.HostKeyChanged as error:
            remedy = " An admin can accept it on the node's Sign-in tab." if self.route else ""
            raise WrongHostKey(f"{error}{remedy}") from error
        except (client.SSHError, DriverError) as error:
            raise NoWayIn(str(error)) from error

    def refuse_unproven(self) -> None:
        """After `pin`, where another's first contact may have met another key."""
        if not self.proven:
            raise WrongHostKey("Its host key has changed since the first contact.")


def doors_of(
    network: Network, assets: Sequence[Asset], drivers: Mapping[UUID, Driver]
) -> dict[UUID, Door]:
    """By asset, in a fixed number of queries. `drivers` are by provider."""
    key = network.key_pairs.get(is_management=True).private_key
    logins = logins_of(assets)
    pins = HostKey.objects.in_bulk([(logins.get(asset.id) or asset).pk for asset in assets])

    def door(asset: Asset) -> Door:
        if login := logins.get(asset.id):
            return door_by(login, pins.get(login.pk))
        told, pin = asset.facts.get("host_key"), pins.get(asset.id)
        dial = partial(drivers[asset.provider_id].dial, asset.outside_id)
        proven = bool(told or (pin and pin.proven))
        return Door(asset.id, dial, USER, key, told or (pin.key if pin else None), proven)

    return {asset.id: door(asset) for asset in assets}


def logins_of(assets: Sequence[Asset]) -> dict[UUID, Login]:
    """By asset, for those that have one. A leased server's is that of its machine."""
    own = Login.objects.select_related("jump").in_bulk([asset.id for asset in assets])
    others = {(each.provider_id, each.outside_id): each.id for each in assets if each.id not in own}
    leases = (
        Lease.objects.exclude(state=Lease.State.ENDED)
        .select_related("machine__login__jump")
        .annotate(provider=F("machine__login__asset__provider"))
        .in_bulk([outside_id for _, outside_id in others])
    )
    # By provider too: a cloud chooses its servers' ids, and may give one that a lease has.
    lent = {(each.provider, each.id): each.machine.login for each in leases.values()}
    return own | {others[key]: lent[key] for key in others.keys() & lent.keys()}


def door_by(login: Login, pinned: HostKey | None) -> Door:
    route = Route.of(login)
    proven = bool(pinned and pinned.proven and (not route.hop or route.hop.host_key))
    return Door(
        login.pk,
        route.dial,
        login.user,
        login.private_key,
        pinned.key if pinned else None,
        proven,
        login.certificate,
        login.sudo,
        route,
    )


def pin(door: Door, key: str, *, proven: bool) -> None:
    """Another job may be at the same node, and the first key counts. It is then the door's."""
    if door.route and (hop := door.route.hop) and hop.host_key:
        jump = JumpHost.objects.filter(id=hop.id)
        jump.filter(host_key="").update(host_key=hop.host_key)
        proven = proven and jump.filter(host_key=hop.host_key).exists()
    if Asset.objects.filter(id=door.machine).exists():
        stored, _ = HostKey.objects.get_or_create(asset_id=door.machine, defaults={"key": key})
        if proven and stored.key == key:
            HostKey.objects.filter(asset_id=door.machine).update(proven=True)
        key, proven = stored.key, proven and stored.key == key
    door.host_key, door.proven = key, proven
