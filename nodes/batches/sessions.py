"""Signs in to the node of a stop."""

import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, TypeVar

from nodes.batches.errand import Stop
from nodes.reach.doors import Door
from nodes.reach.visits import InThread, visit
from project.jobs.run import Cancelled, Failure

if TYPE_CHECKING:
    from nodes.ssh.client import Session

T = TypeVar("T")

SCRIPT_SECONDS: Final = 300


async def inside(
    stop: Stop, work: Callable[["Session"], T], in_thread: InThread, timeout: float = SCRIPT_SECONDS
) -> T:
    """Calls `work` in a thread, unless the stop has been given up by then. Raises NoWayIn."""

    def unless_given_up(session: "Session") -> T:
        stop.is_at_the_door = False
        if stop.is_over:
            raise Cancelled
        return work(session)

    stop.is_at_the_door = True
    return await visit(stop.lifecycle, stop.asset, stop.door, unless_given_up, in_thread, timeout)


def as_root(door: Door, command: str) -> str:
    """Where sudo is not allowed, a login that is not root fails rather than run it as itself."""
    shell = f"sh -c {shlex.quote(command)}"
    refusal = "echo 'This login is not root, and is not allowed to use sudo.' >&2; exit 126"
    otherwise = f"sudo -n -H {shell}" if door.sudo else refusal
    return f'if [ "$(id -u)" = 0 ]; then {shell}; else {otherwise}; fi'


async def run_script(
    stop: Stop,
    script: str,
    in_thread: InThread,
    *,
    root: bool = False,
    stdin: bytes = b"",
    most: int = 1024 * 1024,
) -> str:
    """What a short shell script printed. Other users of the node can read the script, so secrets
    go by `stdin`. Raises Failure with its complaint."""
    command = as_root(stop.door, script) if root else f"sh -c {shlex.quote(script)}"
    result = await inside(stop, lambda session: session.run(command, most, stdin), in_thread)
    if result.exit_code:
        complaint = stop.run.mask(result.stderr).strip()[-500:]
        raise Failure(complaint or f"It ended with status {result.exit_code}.")
    return result.stdout
