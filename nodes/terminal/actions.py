"""Opening and closing a terminal, for the page and the command alike."""

import time
from contextlib import ExitStack
from datetime import timedelta
from typing import TYPE_CHECKING

from nodes.machines.trouble import new_keys, note
from nodes.models import Asset, Node
from nodes.reach.doors import Door, NoWayIn, WrongHostKey, doors_of, pin
from nodes.reach.visits import key_on_console
from nodes.terminal.screen import TERM, Size
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role

if TYPE_CHECKING:
    from nodes.ssh.client import Session
    from nodes.terminal.line import Line

OUT_OF_REACH = {
    "stopped": "is stopped. Start it first",
    Asset.State.DELETING: "is being destroyed",
    Asset.State.MISSING: "is gone from its provider",
}


class Terminal:
    """An open one. Whoever opened it calls `close`."""

    def __init__(self, access: Access, node: Node, line: "Line", held: ExitStack) -> None:
        self.line = line
        self._access, self._node, self._held = access, node, held
        self._opened = time.monotonic()

    def close(self, why: str) -> None:
        self._held.close()
        lasted = timedelta(seconds=round(time.monotonic() - self._opened))
        self._access.audit("terminal.close", _target(self._node), f"After {lasted}. {why}")


def obstacle(node: Node) -> str:
    """Why the node can have no terminal now, if the records tell."""
    if node.provider.is_simulated:
        return f"{node} is simulated, so there is no machine to sign in to."
    if node.status in OUT_OF_REACH:
        return f"{node} {OUT_OF_REACH[node.status]}."
    return "" if node.asset and node.asset.outside_id else f"{node} has not been made yet."


def check(access: Access, node: Node) -> None:
    access.require(Role.OPERATOR)
    if reason := obstacle(node):
        raise Refused(reason)


def ending(exit_code: int | None) -> str:
    if exit_code is None:
        return "The shell was killed, or the connection to the node was lost."
    return f"The shell ended with status {exit_code}." if exit_code else "The shell ended."


def open_terminal(access: Access, node: Node, size: Size | None, term: str = TERM) -> Terminal:
    """Blocks. With no size, the shell has no screen."""
    from nodes.terminal.line import start_shell  # paramiko is slow to import.

    check(access, node)
    assert node.asset
    driver = node.provider.connect()
    door = doors_of(access.network, [node.asset], {node.provider_id: driver})[node.id]
    if not door.host_key and (told := key_on_console(driver, node.asset)):
        pin(door, told, proven=False)
    with ExitStack() as held:
        try:
            with door.explaining():
                line = start_shell(_sign_in(door, held), term, size)
        except (NoWayIn, OSError) as error:
            if isinstance(error, WrongHostKey) and door.route:
                note(door.machine, str(error), new_keys(door.route, door.host_key))
            access.audit("terminal.fail", _target(node), str(error))
            raise Refused(f"No terminal on {node}. {error}") from error
        access.audit("terminal.open", _target(node), f"As {door.user}.")
        return Terminal(access, node, line, held.pop_all())


def _sign_in(door: Door, held: ExitStack) -> "Session":
    from nodes.terminal.line import connected

    login = door.user, door.private_key, door.certificate
    session = held.enter_context(connected(door.dial(), door.host_key, *login))
    if not door.proven:
        pin(door, door.host_key or session.host_key, proven=True)
    door.refuse_unproven()
    return session


def _target(node: Node) -> str:
    return f"{node.provider}:::{node}"[:255]
