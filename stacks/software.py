"""The engine's side of running software on a stack's servers.

It keeps three entries in a version's `drawn`: `run`, while a run may be under way on a node,
`farewell`, the task to run before the resource or its server goes, and `undone` once that began.
"""

import json
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from nodes.assets.boot import wait_for_boot
from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.kinds import Server
from nodes.models import Asset
from nodes.reach.doors import NoWayIn
from nodes.reach.visits import was_reached
from nodes.software import runs
from nodes.software.task import Outcome, Task
from project.jobs.models import Level
from project.jobs.run import Failure
from stacks.engine.records import Records
from stacks.engine.secrecy import marked_again
from stacks.language.values import Value
from stacks.resources.base import Work

FAREWELL_PATIENCE_SECONDS = 120


class Errand(NamedTuple):
    """Whose run it is."""

    lifecycle: Lifecycle
    path: str
    drawn: dict[str, Any]
    save: Callable[[], None]

    async def perform(
        self, server: Asset, task: Task, patience: float = runs.PATIENCE_SECONDS
    ) -> Outcome:
        """Takes up the run of this task that an earlier turn or job left, or starts one.
        Raises Failure unless it succeeds."""
        lifecycle, drawn = self.lifecycle, self.drawn
        if lifecycle.provider.is_simulated:
            lifecycle.run.event(self.path, "", "The simulator stands in for the run.")
            return Outcome(0, "", "", dict.fromkeys(task.outputs, "simulated"))
        which = {"server": server.outside_id, "task": task.digest}
        if not which.items() <= drawn.get("run", {}).items():
            drawn["run"] = which | {"ticket": runs.new_ticket()}
            self.save()
        await wait_for_boot(lifecycle, server)
        follower = runs.Follower(lifecycle, server, self.path, drawn["run"]["ticket"], self.save)
        try:
            async with lifecycle.run.alone(server.id):
                outcome = await follower.perform(task, patience)
        except runs.RunLost:
            self.forget_run()
            raise
        self.forget_run()
        if outcome.exit_code:
            words = f"It ended with status {outcome.exit_code} on {server.label}."
            raise Failure(f"{words}\n{outcome.last_lines(lifecycle.run.mask)}".strip())
        return outcome

    def forget_run(self) -> None:
        del self.drawn["run"]
        self.save()


def server_among(assets: Iterable[Asset], outside_id: str) -> Asset | None:
    return next((a for a in assets if a.outside_id == outside_id and a.kind == Server.kind), None)


async def carry_out(
    work: Work, drawn: dict[str, Any], task: Task, error_outputs: Collection[str]
) -> dict[str, Value]:
    """Runs a deployment's task, and gives the attributes."""
    server = server_among(work.assets.values(), task.inputs["deploy_server_id"])
    if server is None:
        raise Failure("Software runs only on servers that the stack made.")
    errand = Errand(work.lifecycle, work.path, drawn, work.save)
    outcome = await errand.perform(server, _placed(work, task))
    errors = {name: each for name, each in outcome.outputs.items() if name in error_outputs}
    if errors and not work.lifecycle.provider.is_simulated:
        raise Failure("; ".join(f"{name}: {each.strip()}" for name, each in errors.items()))
    results: dict[str, Value] = marked_again(outcome.outputs, work.run.mask)
    return results | {
        "deploy_stdout": work.run.mask(outcome.stdout),
        "deploy_stderr": work.run.mask(outcome.stderr),
        "deploy_status_code": outcome.exit_code,
    }


def leave_farewell(work: Work, drawn: dict[str, Any], task: Task | None) -> None:
    """The template may be gone by the time that the task is due, so all of it is kept."""
    farewell = None
    if task:
        stored = _placed(work, task).model_dump(mode="json")
        since = drawn.get("farewell", {}).get("since", time.time())
        hidden = sorted(work.run.mask.within(f"{task.text}\n{json.dumps(task.inputs)}"))
        farewell = {"task": stored, "since": since, "hidden": hidden}
    if farewell != drawn.get("farewell"):
        drawn.pop("farewell", None)
        drawn.update({"farewell": farewell} if farewell else {})
        work.save()


def _placed(work: Work, task: Task) -> Task:
    place = {
        "deploy_stack_id": f"{work.stack.name}/{work.stack.id}",
        "deploy_resource_name": work.path.rpartition("/")[2],
    }
    return task.model_copy(update={"inputs": task.inputs | place})


async def say_farewell(errand: Errand, assets: Mapping[str, Asset]) -> None:
    """A server that is gone, or that Stackyard never got into, has nothing to undo."""
    farewell, lifecycle = errand.drawn["farewell"], errand.lifecycle
    task = Task.model_validate(farewell["task"])
    server = server_among(assets.values(), task.inputs["deploy_server_id"])
    for secret in farewell["hidden"]:
        lifecycle.run.mask.add(secret)
    errand.drawn["undone"] = True
    errand.save()
    is_open = server and (not lifecycle.driver.reach or was_reached(server))
    if server and is_open and await lifecycle.watcher.look(server):
        await errand.perform(server, task, FAREWELL_PATIENCE_SECONDS)
    errand.drawn.pop("farewell", None)
    errand.save()


async def stop_runs(lifecycle: Lifecycle, records: Records) -> None:
    """After a cancel, whichever turn of the job began them."""
    run = lifecycle.run
    stops = [
        run.loop.spawn(
            _stop(Errand(lifecycle, path, drawn, partial(run.ledger.save, resource)), records)
        )
        for path, resource in records.resources.items()
        for drawn in (version["drawn"] for version in resource.versions)
        if "run" in drawn
    ]
    for stop in stops:
        with suppress(Failure):
            await stop


async def _stop(errand: Errand, records: Records) -> None:
    run, under_way = errand.lifecycle.run, errand.drawn["run"]
    if server := server_among(records.assets.values(), under_way["server"]):
        try:
            await runs.stop(errand.lifecycle, server, under_way["ticket"])
        except NoWayIn as error:
            words = f"It may still be running on {server.label}. {error}"
            return run.event(errand.path, "", words, Level.WARNING)
        run.event(errand.path, "", f"Stopped it on {server.label}.")
    return errand.forget_run()
