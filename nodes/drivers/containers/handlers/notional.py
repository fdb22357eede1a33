"""The kinds for which one machine has nothing to make."""

import secrets
from collections.abc import Iterable
from typing import Any

from nodes.drivers.contract import Facts, Handler, Marker, Objection, Thing
from nodes.drivers.kinds import AccessKey, Flavor, ServerGroup, User
from nodes.drivers.notional import Notional, grants_nothing


class ServerGroups(Notional[ServerGroup]):
    def objections(self, spec: ServerGroup) -> Iterable[Objection]:
        if spec.policy == "anti-affinity":
            reason = "All nodes run on this machine, so none can be kept apart from another."
            yield Objection("policy", f"{reason} Use soft-anti-affinity.")


class AccessKeys(Notional[AccessKey]):
    """Stackyard's own credential: the signal listener knows it by its asset."""

    def __init__(self) -> None:
        super().__init__(AccessKey, "Here it can only read and signal its own stack.")

    def create(self, spec: AccessKey, marker: Marker) -> Thing:
        key_id = f"SYAK{marker.attempt[:16].upper()}"
        return Thing(key_id, facts=Facts(secret=secrets.token_urlsafe(30)))


def handlers() -> dict[str, Handler[Any]]:
    return {
        Flavor.kind: Notional(Flavor, "It limits its own stack's nodes in memory, swap and CPU."),
        ServerGroup.kind: ServerGroups(ServerGroup, "All nodes run on this machine."),
        User.kind: Notional(User, "It cannot sign in anywhere, and its policies grant nothing."),
        AccessKey.kind: AccessKeys(),
        **grants_nothing(),
    }
