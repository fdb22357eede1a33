"""The jobs that work on stacks, and the chores that keep them moving."""

from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from project.errors import Refused
from project.jobs.control import INTERRUPTED
from project.jobs.registry import register
from project.jobs.run import Run
from stacks import actions
from stacks.engine.attempt import Attempt
from stacks.engine.deploy import deploy
from stacks.engine.drift import check_drift
from stacks.engine.request import Request
from stacks.engine.status import cut_short
from stacks.graph import outline
from stacks.models import Resource, Stack, StoredBundle

UPLOADS_KEPT = timedelta(days=7)

register.job("deploy")(deploy)
register.job("drift")(check_drift)


@register.job("plan")
async def plan(run: Run) -> None:
    attempt = Attempt(run, Request.model_validate(run.job.payload))
    await attempt.load()
    await attempt.look_at_the_unsure()
    made = await attempt.plan_afresh()
    run.remember(
        plan=made.as_json(),
        graph={} if made.blocked else outline.of_plan(made, attempt.records),
        blocked=made.blocked,
        digest=made.digest(),
        dialect=attempt.program and attempt.program.dialect,
    )


@register.chore
def start_scheduled_drift_checks() -> None:
    now = timezone.now()
    for stack in Stack.objects.live().filter(drift_due_at__lte=now):
        due = Stack.objects.filter(id=stack.id, drift_due_at__lte=now)
        if (
            stack.drift_every
            and not stack.in_progress
            and due.update(drift_due_at=now + stack.drift_every)
        ):
            with suppress(Refused):
                actions.submit_drift_check(stack, routine=True)


@register.chore
def free_stacks_without_a_job() -> None:
    """A job whose last write was refused could not say how its stack ended."""
    for stack in Stack.objects.filter(status__endswith="_IN_PROGRESS").only("status", "version"):
        if not stack.jobs.active().exists():
            last = stack.jobs.first()
            Stack.objects.filter(id=stack.id, version=stack.version, status=stack.status).update(
                status=stack.status.replace("IN_PROGRESS", "FAILED"),
                reason=last.error if last else "",
            )


@register.after_restore
def stop_stacks_in_progress() -> None:
    cut_short(Resource.objects.all(), INTERRUPTED)
    free_stacks_without_a_job()


@register.chore
def drop_unused_uploads() -> None:
    old = StoredBundle.objects.filter(created_at__lt=timezone.now() - UPLOADS_KEPT, revisions=None)
    old.only("id").delete()
