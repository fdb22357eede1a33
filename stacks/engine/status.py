"""Keeps a stack's own status in step with its job."""

from typing import Any

from django.db.models import F, QuerySet, Value
from django.db.models.functions import Replace
from django.utils import timezone

from project.jobs.models import Level
from project.jobs.run import Cancelled, Run
from stacks.engine.request import Request
from stacks.models import DELETED, Resource, Stack


def announce(run: Run, request: Request, status: str, reason: str = "") -> None:
    level = Level.ERROR if status.endswith("FAILED") else Level.INFO
    run.event(request.name, status, reason, level)
    set_status(run, request, status, reason)


def set_status(run: Run, request: Request, status: str, reason: str | None = None) -> None:
    changes: dict[str, Any] = {"status": status, "version": F("version") + 1}
    if reason is not None:
        changes["reason"] = run.clean(reason)
    rows = Stack.objects.filter(id=request.stack_id).exclude(status=DELETED)
    if request.action != "delete":
        rows = rows.exclude(status="DELETE_IN_PROGRESS")  # A delete is waiting its turn.
    run.ledger.then(lambda: rows.update(updated_at=timezone.now(), **changes))


def stop_resources(run: Run, request: Request) -> None:
    """A turn that starts out cancelled never reaches what the turn before it had begun."""
    resources = Resource.objects.filter(stack=request.stack_id)
    run.ledger.then(lambda: cut_short(resources, str(Cancelled())))


def cut_short(resources: QuerySet[Resource], reason: str) -> None:
    failed = Replace("status", Value("IN_PROGRESS"), Value("FAILED"))
    resources.filter(status="PENDING").update(status="CREATE_SKIPPED", reason=reason)
    resources.filter(status__endswith="PROGRESS").update(status=failed, reason=reason)
