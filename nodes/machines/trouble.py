"""What a sign-in met, kept for the node's Sign-in tab."""

from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from nodes.drivers.contract import DriverError
from nodes.machines.models import JumpHost, Login
from nodes.machines.route import Route
from nodes.reach.visits import COMMAND_SECONDS


class NewKeys(NamedTuple):
    jump: str = ""
    machine: str = ""


def new_keys(route: Route, pinned: str | None) -> NewKeys:
    """The key that the jump host shows, or else the machine, where it is not the pinned one."""
    from nodes.ssh import client, jump  # paramiko is slow to import.

    with suppress(OSError, client.SSHError, DriverError):
        if (hop := route.hop) and hop.host_key:
            sock = route.connect(hop.address, hop.port)
            if (key := jump.key_shown(sock, hop.host_key, COMMAND_SECONDS)) != hop.host_key:
                return NewKeys(jump=key)
        if pinned and (key := jump.key_shown(route.dial(), pinned, COMMAND_SECONDS)) != pinned:
            return NewKeys(machine=key)
    return NewKeys()


def note(login: UUID, trouble: str, shown: NewKeys) -> None:
    """With no `trouble`, it worked. A new key then waits for an admin to accept it."""
    result = {"trouble": trouble, "shown_key": shown.machine, "tested_at": timezone.now()}
    Login.objects.filter(pk=login).update(**result)
    if shown.jump or not trouble:
        JumpHost.objects.filter(logins=login).update(shown_key=shown.jump)
