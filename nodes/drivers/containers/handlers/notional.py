"""The kinds for which one machine has nothing to make."""

from collections.abc import Iterable
from typing import Any

from nodes.drivers.contract import Handler, Objection
from nodes.drivers.kinds import Flavor, ServerGroup, User
from nodes.drivers.notional import Notional, grants_nothing


class ServerGroups(Notional[ServerGroup]):
    def objections(self, spec: ServerGroup) -> Iterable[Objection]:
        if spec.policy == "anti-affinity":
            reason = "All nodes run on this machine, so none can be kept apart from another."
            yield Objection("policy", f"{reason} Use soft-anti-affinity.")


def handlers() -> dict[str, Handler[Any]]:
    return {
        Flavor.kind: Notional(Flavor, "It limits its own stack's nodes in memory, swap and CPU."),
        ServerGroup.kind: ServerGroups(ServerGroup, "All nodes run on this machine."),
        User.kind: Notional(User, "It cannot sign in anywhere, and its policies grant nothing."),
        **grants_nothing(),
    }
