"""`onlyif` and `unless`."""

import shlex

from nodes.drivers.kinds import Server
from nodes.groups.references import resolve_one
from nodes.reach.doors import NoWayIn
from nodes.reach.visits import run_as_root
from nodes.states.running.world import World
from nodes.states.state import Guard, State
from project.errors import Refused


class NotYet(Exception):
    """In a test, the guard's node is one that an earlier state would make."""


def has_commands(state: State) -> bool:
    return isinstance(state.onlyif, list) or isinstance(state.unless, list)


async def reason_to_skip(world: World, state: State, node: str) -> str:
    """As in Salt, a list holds if all of its commands succeed."""
    if state.onlyif is not None and not await _holds(world, state.onlyif, node):
        return "Skipped: the onlyif condition is false."
    if state.unless and await _holds(world, state.unless, node):
        return "Skipped: the unless condition is true."
    return ""


async def _holds(world: World, guard: Guard, node: str) -> bool:
    if not isinstance(guard, list):
        return bool(guard)
    for command in guard:
        if not await _succeeds(world, command, node):
            return False
    return True


async def _succeeds(world: World, command: str, reference: str) -> bool:
    if not reference:
        raise Refused(
            "A guard's command needs a node to run on. Give the state a guard_node, or the "
            "network the setting guard_node."
        )
    for coming in world.coming[Server.kind, reference]:
        if coming.id not in world.going and not coming.provider.is_simulated:
            raise NotYet(f"Its guard can only be tried once {reference} exists.")
    # The status is printed, so that a refused sudo or a lost connection is not taken for "false".
    script = f"sh -c {shlex.quote(command)} </dev/null >/dev/null 2>&1; echo $?"
    try:
        node = resolve_one(world.run.job.network, reference)
        if node.provider.is_simulated or node.asset is None:
            raise Refused("It is simulated, so there is no machine to sign in to.")
        if node.asset.outside_id in world.going:
            raise Refused("An earlier state would remove it.")
        lifecycle = world.at(node.provider.name)
        printed = await run_as_root(lifecycle, node.asset, script, world.run.read)
    except (NoWayIn, Refused) as error:
        raise Refused(f"The guard could not run on {reference}. {error}") from None
    if not (words := printed.split()) or not words[-1].isdigit():
        raise Refused(f"The guard on {reference} ended without a status.")
    return words[-1] == "0"
