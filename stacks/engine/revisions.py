"""A stack's history, and the ways back through it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from stacks.engine.request import Request
from stacks.language.values import Value
from stacks.models import Revision, Stack

if TYPE_CHECKING:
    from stacks.engine.attempt import Attempt


def record(attempt: "Attempt", stack: Stack, parameters: dict[str, Value]) -> None:
    """Adds a revision, unless this is the last one again."""
    from stacks.engine.diff import same  # Slow to import, and most commands do without it.

    last, request = attempt.revision, attempt.request
    if attempt.program is None or request.bundle_id is None:
        return
    if (
        last
        and same(last.given, attempt.given)
        and last.tags == attempt.tags
        and not attempt.renames
        and (last.bundle_id == request.bundle_id or last.bundle.open() == attempt.bundle)
    ):
        return
    revision = stack.revisions.create(
        number=last.number + 1 if last else 1,
        bundle_id=request.bundle_id,
        given=attempt.given,
        parameters=parameters,
        tags=attempt.tags,
        renames=attempt.renames,
        dialect=attempt.program.dialect or "",
        picks={**(last.picks if last else {}), **attempt.program.picks},
        description=attempt.program.description,
        note=request.note,
        actor=attempt.run.job.actor,
    )
    Stack.objects.filter(id=stack.id).update(revision=revision)


def request_for(stack: Stack, revision: Revision | None) -> Request:
    """To deploy one of the stack's own revisions, or with None, to empty it."""
    request = Request(
        name=stack.name, stack_id=stack.id, provider_id=stack.provider_id, version=stack.version
    )
    if revision:
        request.bundle_id, request.parameters = revision.bundle_id, revision.given
        request.tags = revision.tags
        request.revisits, request.note = True, f"Return to {revision}"
        later = stack.revisions.filter(number__gt=revision.number).values_list("renames", flat=True)
        request.undoes = [(new, old) for renames in later for old, new in reversed(renames)]
    return request


def rollback_request(stack: Stack) -> Request:
    request = request_for(stack, stack.good_revision)
    request.action, request.note = "rollback", f"Rollback to {stack.good_revision}"
    return request


def data_loss_message(paths: Iterable[str]) -> str:
    return (
        f"This destroys the data of {', '.join(sorted(set(paths)))}. "
        "To go ahead, allow data loss (--allow-data-loss, or allow_data_loss in the API)."
    )
