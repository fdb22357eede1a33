"""What a person can do to stacks. Pages, the API and commands all call these.

A change is first a `Request`, from one of the `request_…` functions. `plan` shows what it would do,
and `deploy_plan` does just that; `deploy` does it unseen.
"""

import re
import uuid
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from nodes.actions import provider_named
from nodes.models import Provider
from project.db import writing
from project.errors import Conflict, Refused
from project.jobs import control
from project.jobs.models import Job, Status
from project.networks.access import Access
from project.networks.models import Role
from project.site import status
from stacks.engine import revisions
from stacks.engine.records import Records
from stacks.engine.request import Request
from stacks.language.values import Value, masked, revealed
from stacks.models import Resource, Revision, Stack, StoredBundle
from stacks.signals import inbox

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,127}")
LEAST_BETWEEN_DRIFT_CHECKS = timedelta(minutes=1)


def find_provider(access: Access, name: str | None, stack_name: str = "") -> Provider:
    """With no name: the stack's own, or else the network's only real one, or else the simulator."""
    if name:
        return provider_named(access.network, name)
    providers = {provider.name: provider for provider in access.network.providers.all()}
    if stack := access.network.stacks.live().filter(name=stack_name).first():
        return stack.provider
    off = status.left_out()
    usable = [provider for provider in providers.values() if provider.driver not in off]
    real = [provider for provider in usable if not provider.is_simulated]
    if len(choices := real or usable) != 1:
        raise Refused(f"Name a provider. This network has: {', '.join(providers) or 'none'}.")
    return choices[0]


def request_deploy(
    access: Access,
    name: str,
    provider: Provider,
    bundle: StoredBundle,
    parameters: Mapping[str, Any],
    *,
    renames: Sequence[tuple[str, str]] = (),
    keep_parameters: bool = True,
) -> Request:
    """To create the stack, or to update the one of that name."""
    if not NAME.fullmatch(name):
        raise Refused(
            "A stack's name starts with a letter, and has at most 128 letters, digits, hyphens, "
            "underscores and dots."
        )
    stack = access.network.stacks.live().filter(name=name).first()
    if stack and stack.provider_id != provider.id:
        raise Refused(f"The stack {name} is on the provider {stack.provider}, and cannot move.")
    return Request(
        name=name,
        stack_id=stack.id if stack else uuid.uuid4(),
        provider_id=provider.id,
        version=stack.version if stack else 0,
        bundle_id=bundle.id,
        parameters=dict(parameters),
        keep_parameters=keep_parameters,
        renames=list(renames),
    )


def request_return(stack: Stack, revision: Revision) -> Request:
    return revisions.request_for(stack, revision)


def request_retry(stack: Stack) -> Request:
    """To go on from where the last job stopped."""
    if stack.status.startswith("DELETE"):
        last = stack.jobs.first()
        named = last.payload.get("leave", []) if last else []
        return request_delete(
            stack, [*stack.resources.filter(path__in=named).values_list("path", flat=True)]
        )
    if "ROLLBACK_FAILED" in stack.status:
        return request_rollback(stack)
    return request_repair(stack)


def request_repair(stack: Stack) -> Request:
    """To deploy the last revision again, which undoes the drift that a check has found."""
    if stack.revision is None:
        raise Refused("The stack has no template yet. Deploy one.")
    return revisions.request_for(stack, stack.revision)


def request_rollback(stack: Stack) -> Request:
    """To go back to the last revision that succeeded, or with none, to an empty stack."""
    if not stack.failed:
        raise Refused("Only a stack that failed is rolled back. Return to a revision instead.")
    return revisions.rollback_request(stack)


def request_delete(stack: Stack, leave: Sequence[str] = ()) -> Request:
    request = revisions.request_for(stack, None)
    request.action, request.leave = "delete", list(leave)
    return request


def plan(access: Access, request: Request, *, keep: bool = False) -> Job:
    """The job's result has `plan` (as `Plan.as_json` gives it) and `blocked`. Unless it is one to
    `keep`, it is pruned after a day."""
    access.require(Role.OPERATOR)
    stack = access.network.stacks.filter(id=request.stack_id).first()
    if stack and request.action == "delete":
        _refuse_if_protected(stack)
    elif stack:
        control.refuse_if_busy(stack.key)
    title = f"Plan to {request.words} {request.name}"
    payload = request.as_payload()
    return control.submit(
        access.network, "plan", title, payload, actor=access.actor, quick=True, routine=not keep
    )


def deploy_plan(
    access: Access,
    planned: Job,
    *,
    allow_data_loss: bool = False,
    rollback_on_failure: bool = False,
) -> Job:
    access.require(Role.OPERATOR)
    if planned.kind != "plan" or planned.status != Status.SUCCEEDED or planned.result["blocked"]:
        raise Refused("That plan cannot be deployed.")
    request, losses = Request.model_validate(planned.payload), planned.result["plan"]["data_loss"]
    if losses and not allow_data_loss:
        raise Refused(revisions.data_loss_message(losses))
    request.allow_data_loss, request.rollback_on_failure = bool(losses), rollback_on_failure
    request.approved, request.shown_losses = planned.result["digest"], losses
    return deploy(access, request)


def deploy(access: Access, request: Request) -> Job:
    """If the job's own plan stops it, it fails with `diagnostics` in its result."""
    access.require(Role.OPERATOR)
    with writing():
        stack = _lock(access, request)
        request.status_before = stack.status
        deleting = request.action == "delete"
        if request.bundle_id is None:
            _refuse_if_protected(stack)
        if deleting:
            _make_way_for_delete(stack, request)
        job = control.submit(
            access.network,
            "deploy",
            f"{request.words.capitalize()} {stack.name}",
            request.as_payload(),
            actor=access.actor,
            subject=stack.key,
            behind_others=deleting,
        )
        stack.status, stack.version = f"{request.verb(stack)}_IN_PROGRESS", stack.version + 1
        stack.save(update_fields=["status", "version", "updated_at"])
        detail = "data loss allowed" if request.allow_data_loss else ""
        access.audit(f"stack.{request.action}", stack.name, detail)
    return job


def _lock(access: Access, request: Request) -> Stack:
    stacks = access.network.stacks.live()
    stack = stacks.select_for_update().filter(id=request.stack_id).first()
    if stack is None and request.version == 0:
        try:
            with transaction.atomic():
                return access.network.stacks.create(
                    id=request.stack_id, name=request.name, provider_id=request.provider_id
                )
        except IntegrityError:
            stack = stacks.filter(name=request.name).first()
    if stack and request.action != "delete":
        control.refuse_if_busy(stack.key)
    # A delete that nobody previewed has the same end whatever came between.
    checks_version = request.action != "delete" or request.approved
    if (
        stack is None
        or stack.id != request.stack_id
        or (checks_version and stack.version != request.version)
    ):
        raise Conflict(f"The stack {request.name} has changed meanwhile. Plan again.")
    return stack


def _make_way_for_delete(stack: Stack, request: Request) -> None:
    """Whatever would refuse the delete does so before the running job is cancelled for it."""
    from stacks.engine.exports import Exports  # Slow to import, and most commands do without it.

    if stack.status == "DELETE_IN_PROGRESS":
        control.refuse_if_busy(stack.key)
    for problem in Exports(stack.network_id, stack.id).problems({}):
        raise Refused(problem)
    if not request.allow_data_loss and (losses := _losses(stack, request.leave)):
        raise Refused(revisions.data_loss_message(losses))
    if rival := stack.jobs.active().first():
        control.nudge(stack.jobs, cancel_requested=True)
        request.fresh_since = rival.created_at
        request.status_before = stack.status.replace("IN_PROGRESS", "FAILED")
    request.approved = ""


def _losses(stack: Stack, leave: Sequence[str]) -> list[str]:
    from stacks.engine.leftovers import Occasion, destroys_data, fates  # Slow to import.

    records = Records.holding_data(stack)
    doomed = [
        (records.assets[key], fate) for key, fate in fates(records, (), {}, Occasion(leave)).items()
    ]
    return [asset.label for asset, fate in doomed if destroys_data(asset, fate)]


def _refuse_if_protected(stack: Stack) -> None:
    if stack.protected:
        raise Refused(stack.protection_message)


def cancel(access: Access, stack: Stack) -> Job:
    job = stack.jobs.active().first()
    if job is None:
        raise Refused(f"Nothing is being done to the stack {stack}.")
    control.cancel(access, job)
    return job


def protect(access: Access, stack: Stack, on: bool) -> None:
    """An operator may protect a stack. Only an admin may lift that."""
    access.require(Role.OPERATOR if on else Role.ADMIN)
    stack.protected = on
    stack.save(update_fields=["protected"])
    access.audit("stack.protect" if on else "stack.unprotect", stack.name)


def signal(access: Access, resource: Resource, signal_id: str, success: bool) -> None:
    """Counts towards the resource's CreationPolicy."""
    access.require(Role.OPERATOR)
    body = inbox.Body(id=signal_id, success=success, reason=f"sent by {access.actor}", data=None)
    inbox.deliver_directly(resource, body)
    access.audit("stack.signal", resource.stack.name, resource.path)


def outputs(access: Access, stack: Stack, *, reveal: bool = False) -> dict[str, Value]:
    values = {name: each["value"] for name, each in stack.outputs.items()}
    if reveal:
        access.require(Role.OPERATOR)
        access.audit("stack.reveal", stack.name)
    shown: dict[str, Value] = revealed(values) if reveal else masked(values)
    return shown


def check_drift(access: Access, stack: Stack) -> Job:
    """The job's result, like `Stack.drift`, has `drift`: a list of findings."""
    access.require(Role.OPERATOR)
    job = submit_drift_check(stack, actor=access.actor)
    access.audit("stack.drift", stack.name)
    return job


def submit_drift_check(stack: Stack, **options: Any) -> Job:
    control.refuse_if_busy(stack.key)
    payload = revisions.request_for(stack, stack.revision).as_payload()
    title, subject = f"Check {stack} for drift", stack.drift_key
    return control.submit(stack.network, "drift", title, payload, subject=subject, **options)


def schedule_drift_checks(access: Access, stack: Stack, every: timedelta | None) -> None:
    access.require(Role.OPERATOR)
    if every is not None and not LEAST_BETWEEN_DRIFT_CHECKS <= every <= timedelta(days=366):
        raise Refused("Drift checks are from a minute to a year apart.")
    stack.drift_every, stack.drift_due_at = every, timezone.now() + every if every else None
    stack.save(update_fields=["drift_every", "drift_due_at"])
    access.audit("stack.schedule", stack.name, f"drift checks every {every}" if every else "off")
