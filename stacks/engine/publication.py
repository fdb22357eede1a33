"""The point of no return: a revision that is wholly built becomes the one to roll back to."""

from typing import Any

from django.db.models import F
from django.utils import timezone

from project.jobs.run import Failure
from stacks.engine import exports, live, secrecy
from stacks.engine.attempt import Attempt
from stacks.engine.planner import outputs_and_exports
from stacks.language.scope import Scope
from stacks.language.values import is_known
from stacks.models import Stack


async def publish(attempt: Attempt, stack: Stack, scope: Scope | None) -> None:
    """Stores the outputs and exports. Old things may be removed after this."""
    outputs, exported = outputs_and_exports(scope) if scope else ({}, {})
    if (outputs or exported) and live.matters(attempt.records):
        now = await attempt.plan(live=True)
        outputs |= {name: each for name, each in now.outputs.items() if is_known(each)}
        exported |= {name: each for name, each in now.exports.items() if is_known(each)}
    for problem in attempt.exports.problems(exported):
        raise Failure(problem)
    outputs = secrecy.marked_outputs(outputs, attempt.urls)
    exported = {name: secrecy.marked_again(each, attempt.urls) for name, each in exported.items()}

    def store() -> None:
        attempt.exports.hold(stack, scope.imports if scope else ())
        exports.publish(stack, exported)
        rows = Stack.objects.filter(id=stack.id)
        changes: dict[str, Any] = {"drift": [], "drifted": False, "outputs": outputs}
        if scope:
            changes["good_revision"] = F("revision")
            stack.revisions.filter(id__in=rows.values("revision")).update(succeeded=True)
        if attempt.request.action == "deploy":
            changes["succeeded_at"] = timezone.now()
        rows.update(**changes)

    attempt.run.at_once(store)
