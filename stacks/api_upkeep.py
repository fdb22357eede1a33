"""The routes that look after a stack: protection, drift, and a plan of each change to it."""

from datetime import datetime, timedelta
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from project.api.reading import Body
from project.jobs.reports import Started, started
from stacks import actions, scaling
from stacks.api import STACK, find_stack, stack_to_change
from stacks.models import Stack

router = Router(tags=["Stacks"])


class ProtectionReport(TypedDict):
    protected: bool


class DriftReport(TypedDict):
    drifted: bool
    checked_at: datetime | None
    findings: list[dict[str, Any]]
    every_seconds: int | None
    next_at: datetime | None


class Protection(Body):
    protected: bool


class Schedule(Body):
    every_seconds: int | None = Field(ge=0, lt=10**9, description="Null turns the checks off.")


class Leaving(Body):
    leave: list[str] = Field([], description="Resources to leave at the provider.")


class Size(Body):
    resource: str
    size: int | None = None


def _drift(stack: Stack) -> DriftReport:
    every = stack.drift_every
    return {
        "drifted": stack.drifted,
        "checked_at": stack.drift_checked_at,
        "findings": stack.drift,
        "every_seconds": int(every.total_seconds()) if every else None,
        "next_at": stack.drift_due_at,
    }


@router.put(f"{STACK}/protection")
def protect_stack(
    request: HttpRequest, network: str, name: str, body: Protection
) -> ProtectionReport:
    """Protect a stack, or lift that.

    A protected stack cannot be deleted. Only an admin can lift that.
    """
    actions.protect(*stack_to_change(request, network, name), on=body.protected)
    return {"protected": body.protected}


@router.post(f"{STACK}/cancel")
def cancel_stack(request: HttpRequest, network: str, name: str) -> Started:
    """Cancel what is being done to a stack.

    What has been built stays.
    """
    return started(actions.cancel(*stack_to_change(request, network, name)))


@router.post(f"{STACK}/drift")
def check_drift(request: HttpRequest, network: str, name: str) -> Started:
    """Check a stack for drift.

    The job ends with `drift`.
    """
    return started(actions.check_drift(*find_stack(request, network, name)))


@router.get(f"{STACK}/drift")
def show_drift(request: HttpRequest, network: str, name: str) -> DriftReport:
    """Show a stack's drift.

    What the last check found, and when the next is due.
    """
    return _drift(find_stack(request, network, name)[1])


@router.put(f"{STACK}/drift/schedule")
def schedule_drift_checks(
    request: HttpRequest, network: str, name: str, body: Schedule
) -> DriftReport:
    """Schedule drift checks.

    Checks are from a minute to a year apart.
    """
    access, stack = stack_to_change(request, network, name)
    every = None if body.every_seconds is None else timedelta(seconds=body.every_seconds)
    actions.schedule_drift_checks(access, stack, every)
    return _drift(stack)


@router.post(f"{STACK}/plan/retry")
def plan_retry(request: HttpRequest, network: str, name: str) -> Started:
    """Plan to go on after a failure, or to repair drift."""
    access, stack = stack_to_change(request, network, name)
    return started(actions.plan(access, actions.request_retry(stack)))


@router.post(f"{STACK}/plan/rollback")
def plan_rollback(request: HttpRequest, network: str, name: str) -> Started:
    """Plan to go back after a failure."""
    access, stack = stack_to_change(request, network, name)
    return started(actions.plan(access, actions.request_rollback(stack)))


@router.post(f"{STACK}/plan/delete")
def plan_deletion(
    request: HttpRequest, network: str, name: str, body: Leaving | None = None
) -> Started:
    """Plan a delete."""
    access, stack = stack_to_change(request, network, name)
    return started(actions.plan(access, actions.request_delete(stack, body.leave if body else ())))


@router.post(f"{STACK}/plan/scale")
def plan_scaling(request: HttpRequest, network: str, name: str, body: Size) -> Started:
    """Plan to resize a scaling group, or to run a policy."""
    access, stack = stack_to_change(request, network, name)
    return started(actions.plan(access, scaling.request_scale(stack, body.resource, body.size)))


@router.post(STACK + "/plan/revisions/{int:number}")
def plan_return(request: HttpRequest, network: str, name: str, number: int) -> Started:
    """Plan to deploy a revision again."""
    access, stack = stack_to_change(request, network, name)
    revision = get_object_or_404(stack.revisions, number=number)
    return started(actions.plan(access, actions.request_return(stack, revision)))
