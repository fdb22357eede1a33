"""Runs a script, playbook or manifest as part of an errand: once, detached, with live output."""

from typing import Any, Final

from nodes.batches.errand import STREAMS, Stop
from nodes.batches.sessions import inside
from nodes.groups import layers
from nodes.software import runs
from nodes.software.task import Outcome, Task
from project.jobs.run import Failure

UNDER_WAY: Final = "run under way"


class _Follower(runs.Follower):
    def __init__(self, stop: Stop, ticket: runs.Ticket) -> None:
        super().__init__(stop.lifecycle, stop.asset, stop.node.name, ticket, stop.save)
        self._outputs = stop.outputs

    def show(self, stream: int, chunk: bytes, ended: bool, size: int) -> bool:
        output, shown = self._outputs[STREAMS[stream]], self._ticket["shown"]
        is_full = len(chunk) == runs.CHUNK_BYTES
        whole = runs.whole_lines(chunk, ended) or (chunk if is_full else b"")
        if not whole:
            return False
        output.add(whole)
        shown[stream] += len(whole)
        middle = size - shown[stream] - output.half if output.has_its_head else 0
        if middle > 0:
            output.skip(middle)
            shown[stream] += middle
        self._save()
        return is_full and (ended or middle <= 0)


def require_values(stop: Stop) -> None:
    """A script would take a missing password for an empty one."""
    if unset := layers.settings_of([stop.node])[stop.node.id].unset:
        raise Failure(
            f"These secret settings were imported without a value: {', '.join(unset)}. "
            "Give each one, or remove it."
        )


def environment(stop: Stop) -> dict[str, Any]:
    """The settings. What is inside a map also has a name of its own, such as `db_port`."""
    inside = {"_".join(map(str, path)): value for path, value in layers.leaves(stop.settings)}
    groups = " ".join(group.name for group in layers.groups_of([stop.node])[stop.node.id])
    return inside | stop.settings | {"STACKYARD_NODE": stop.node.name, "STACKYARD_GROUPS": groups}


def with_settings(task: Task, stop: Stop) -> Task:
    """As environment, and as Ansible's variables or Hiera's data."""
    options = {"enable_hiera": True, "enable_facter": False} if task.tool == "puppet" else {}
    given = {"environment": environment(stop), "inputs": stop.settings, "options": options}
    return task.model_copy(update=given)


async def perform(stop: Stop, task: Task, key: str) -> Outcome:
    """A later call with the same key gives the exit status and the outputs again, and runs
    nothing. Raises NoWayIn for a node that does not answer before the start."""
    if key not in stop.state:
        await inside(stop, lambda _: None, stop.run.read)
        stop.state[key], stop.state[UNDER_WAY] = {"ticket": runs.new_ticket()}, key
        stop.save()
    notes = stop.state[key]
    if "exit_code" in notes:
        return Outcome(notes["exit_code"], "", "", notes["outputs"])
    outcome = await _Follower(stop, notes["ticket"]).perform(task)
    notes.update(exit_code=outcome.exit_code, outputs=outcome.outputs)
    stop.state.pop(UNDER_WAY, None)
    stop.save()
    return outcome


async def interrupt(stop: Stop) -> None:
    if key := stop.state.get(UNDER_WAY):
        await runs.stop(stop.lifecycle, stop.asset, stop.state[key]["ticket"])
