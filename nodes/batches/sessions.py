"""Signs in to the node of a stop."""

import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, TypeVar

from nodes.batches.errand import Stop
from nodes.reach.doors import Door, NoWayIn
from nodes.reach.visits import InThread, visit
from nodes.software.runs import guest_script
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

    async def enter() -> T:
        stop.is_at_the_door, stop.dialled = True, []
        return await visit(
            stop.lifecycle, stop.asset, stop.door, unless_given_up, in_thread, timeout
        )

    try:
        return await enter()
    except NoWayIn as error:
        from nodes.ssh.client import CutShort, Stale  # paramiko is slow to import.

        stop.is_at_the_door = False
        if isinstance(error.__cause__, CutShort):
            raise Failure(str(error)) from None
        if not isinstance(error.__cause__, Stale):
            raise
    return await enter()


def guest_call(script: str, *words: object) -> str:
    """A script of the folder `guest`, with a call to one of its functions."""
    return f"{guest_script(__file__, script)}\n{shlex.join(map(str, words))}"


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
    result = await inside(
        stop, lambda session: session.run(command, most, stdin, lambda: stop.is_over), in_thread
    )
    if result.exit_code:
        complaint = stop.run.mask(result.stderr).strip()[-500:]
        raise Failure(complaint or f"It ended with status {result.exit_code}.")
    return result.stdout
