"""Takes a node through the steps of one stage, and keeps the record of how far it came."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Final, NamedTuple

from django.utils import timezone

from nodes.batches import software
from nodes.batches.errand import Stop
from nodes.provisioning.models import Stage, StageRun
from nodes.software.task import Task
from project.jobs.models import Status
from project.jobs.run import Failure

SEED: Final = "/var/lib/stackyard/seed"


class Step(NamedTuple):
    name: str
    digest: str
    """Of all that it works from. While that stays the same, it need not be done again."""
    do: Callable[[], Awaitable[None]]


def say(stop: Stop, line: str) -> None:
    stop.write("stdout", f"{line}\n")


def record_of(stop: Stop, stage: Stage) -> StageRun:
    found = StageRun.objects.filter(node=stop.node, stage=stage).first()
    return found or StageRun(node=stop.node, stage=stage)


def store(stop: Stop, stage: str, **fields: Any) -> None:
    """Does nothing for a node that has been destroyed meanwhile."""
    found = StageRun.objects.filter(node=stop.node.id, stage=stage)
    stop.run.ledger.then(lambda: found.update(at=timezone.now(), **fields))


def environment(stop: Stop) -> dict[str, Any]:
    return software.environment(stop) | {"STACKYARD_SEED": SEED}


async def perform(stop: Stop, stage: Stage, name: str, task: Task) -> None:
    outcome = await software.perform(stop, task, f"{stage} {name}")
    if outcome.exit_code:
        raise Failure(f"{stage.label} stopped at {name}, with status {outcome.exit_code}.")


async def go_through(stop: Stop, record: StageRun, steps: Sequence[Step], afresh: bool) -> None:
    """One that failed goes on from its first step that is not done, or has changed."""
    stage, passed = record.stage, dict(record.passed)
    if record.job_id != stop.run.job.id:
        passed = {} if afresh or record.succeeded else _still_done(steps, passed)
    store(stop, stage, job=stop.run.job, status=Status.RUNNING, error="", passed=passed)
    store(stop, stage, steps=[step.name for step in steps])
    for step in steps:
        announce(stop, f"{stage}: {step.name}", " (done before)" * (step.name in passed))
        if step.name in passed:
            continue
        await step.do()
        passed = {**passed, step.name: step.digest}
        store(stop, stage, passed=passed)
    store(stop, stage, status=Status.SUCCEEDED)


def _still_done(steps: Sequence[Step], passed: dict[str, str]) -> dict[str, str]:
    kept = {}
    for step in steps:
        if passed.get(step.name) != step.digest:
            break
        kept[step.name] = step.digest
    return kept


def announce(stop: Stop, heading: str, remark: str = "") -> None:
    """Once, however many turns the job takes."""
    if heading not in (told := stop.state.setdefault("told", [])):
        told.append(heading)
        say(stop, f"-- {heading}{remark}")
        stop.save()
