"""The start of a deploy: its plan is accepted or refused, and what that allows is stored."""

from typing import Any, TypedDict

from nodes.names import Pinned
from project.jobs.models import Level
from project.jobs.run import Failure
from stacks.engine import revisions, status
from stacks.engine.attempt import Attempt
from stacks.engine.leftovers import harden
from stacks.engine.plan import Action, Plan
from stacks.models import Stack
from stacks.signals.inbox import forget_failures


class Mandate(TypedDict):
    """What the plan allowed. Later turns of the job keep to it, and do not plan again."""

    verb: str
    fates: dict[str, str]
    losses: list[str]
    replaceable: list[str]
    """Paths. One that ends in a slash stands for all that is under it."""
    parameters: dict[str, Any]
    pinned: Pinned


async def obtain(attempt: Attempt, stack: Stack, key: str) -> Mandate:
    """Stores the mandate in the job's result, under `key`, in one commit with the revision."""
    run = attempt.run
    observed = await attempt.look_at_the_unsure()
    plan = await attempt.plan_afresh()
    _refuse_unless_agreed(attempt, plan)
    replacing = (Action.REPLACE, Action.MAY_REPLACE)
    replaceable = [path for path, each in plan.changes.items() if each.action in replacing]
    mandate = Mandate(
        verb=attempt.request.verb(stack),
        fates={asset: fate.value for asset, fate in plan.fates.items()},
        losses=list(plan.losses),
        replaceable=replaceable + [f"{path}/" for path in plan.unexpanded],
        parameters=attempt.given,
        pinned=attempt.pinned,
    )

    def record() -> None:
        attempt.exports.hold(stack, plan.imports)
        revisions.record(attempt, stack, plan.parameters)
        forget_failures(stack)
        run.lease.job.update(result=run.job.result | {key: mandate})

    for row in attempt.renamed:
        run.ledger.save(row)
    for asset in observed:
        attempt.lifecycle.save(asset)
    status.announce(run, attempt.request, f"{mandate['verb']}_IN_PROGRESS")
    _set_out(attempt, plan)
    run.at_once(record)
    run.job.result[key] = mandate
    return mandate


def _refuse_unless_agreed(attempt: Attempt, plan: Plan) -> None:
    request = attempt.request
    # What this very job made holds nobody's data yet.
    assets, began = attempt.records.assets, request.fresh_since or attempt.run.job.created_at
    at_stake = {path for key, path in plan.losses.items() if assets[key].created_at < began}
    if request.allow_data_loss:
        at_stake -= at_stake if request.shown_losses is None else set(request.shown_losses)
    if not plan.blocked and request.approved and plan.digest() != request.approved:
        plan.diagnostics.append(attempt.error("The plan is no longer what was shown. Plan again."))
    elif at_stake:
        plan.diagnostics.append(attempt.error(revisions.data_loss_message(at_stake)))
    if plan.blocked:
        shown = plan.as_json()
        attempt.run.remember(diagnostics=shown["diagnostics"], unknown_names=shown["unknown_names"])
        raise Failure(next(str(each) for each in plan.findings if each.blocks))


def _set_out(attempt: Attempt, plan: Plan) -> None:
    """Tells what somebody who saw no plan should know, and lets safer policies take hold."""
    run = attempt.run
    for warning in plan.findings:
        run.event(attempt.request.name, "", str(warning), Level.WARNING)
    for each in plan.substitutions:
        run.event(each.resource, "", f"The {each.what} {each.used} stands for {each.asked}.")
    for path in plan.changes.keys() & plan.declared.keys():
        for version in attempt.records.versions(path)[-1:]:
            if policy := harden(version, plan.declared[path]):
                run.ledger.save(attempt.records.resources[path])
                run.event(path, "", f"Its deletion policy is now {policy}.")
