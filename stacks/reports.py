"""Stacks, jobs and events as JSON, the same for the API and for commands."""

from typing import Any

from django.db.models import QuerySet
from typing_extensions import TypedDict

from nodes.models import BootLog
from project.jobs.models import Event
from project.networks.access import Access
from stacks import actions
from stacks.language.values import masked
from stacks.models import Revision, Stack


class StackSummary(TypedDict):
    """`status` is spelt as in CloudFormation, such as `CREATE_COMPLETE`."""

    name: str
    status: str
    reason: str
    provider: str
    simulated: bool
    protected: bool
    drifted: bool
    updated_at: str


class ResourceReport(TypedDict):
    name: str
    type: str
    status: str
    id: str
    reason: str


class StackDetail(StackSummary):
    revision: int | None
    parameters: Any
    outputs: dict[str, Any]
    output_errors: dict[str, str]
    resources: list[ResourceReport]
    nodes: list[Any]
    scaling: list[dict[str, Any]]
    failed_user_data: list[dict[str, str]]


class RevisionReport(TypedDict):
    number: int
    at: str
    actor: str
    note: str
    succeeded: bool
    parameters: Any


def stack_summary(stack: Stack) -> StackSummary:
    return {
        "name": stack.name,
        "status": stack.status,
        "reason": stack.reason,
        "provider": stack.provider.name,
        "simulated": stack.provider.is_simulated,
        "protected": stack.protected,
        "drifted": stack.drifted,
        "updated_at": stack.updated_at.isoformat(),
    }


def listed(access: Access) -> QuerySet[Stack]:
    return access.network.stacks.live().select_related("provider").defer("outputs", "drift")


def stack_list(access: Access) -> list[StackSummary]:
    return list(map(stack_summary, listed(access)))


def stack_detail(access: Access, stack: Stack, *, reveal: bool = False) -> StackDetail:
    resources = stack.resources.values_list("path", "type", "status", "physical_id", "reason")
    failed = BootLog.objects.filter(node__owner=stack.key, status=BootLog.Status.FAILED)
    return {
        **stack_summary(stack),
        "revision": stack.revision.number if stack.revision else None,
        "parameters": masked(stack.revision.marked_parameters) if stack.revision else {},
        "outputs": actions.outputs(access, stack, reveal=reveal),
        "output_errors": {
            name: each["error"] for name, each in stack.outputs.items() if each["error"]
        },
        "resources": [
            {"name": path, "type": kind, "status": status, "id": physical_id, "reason": reason}
            for path, kind, status, physical_id, reason in resources
        ],
        "nodes": list(stack.nodes.values("name", "status", "address", "user", "links")),
        "scaling": _scaling_groups(stack),
        "failed_user_data": [
            {"node": log.node.name, "last_lines": log.last_lines}
            for log in failed.select_related("node")
        ],
    }


def _scaling_groups(stack: Stack) -> list[dict[str, Any]]:
    if not stack.resources.filter(type__endswith="ScalingGroup").exists():
        return []
    from stacks import scaling  # Slow to import, and most stacks do without it.

    return [group.as_json() for group in scaling.groups_of(stack)]


def revision_report(revision: Revision) -> RevisionReport:
    return {
        "number": revision.number,
        "at": revision.created_at.isoformat(),
        "actor": revision.actor,
        "note": revision.note,
        "succeeded": revision.succeeded,
        "parameters": masked(revision.marked_parameters),
    }


def events_of(stack: Stack) -> QuerySet[Event]:
    return Event.objects.filter(job__subject=stack.key)
