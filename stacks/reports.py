"""Stacks, jobs and events as JSON, the same for the API and for commands."""

from typing import Any

from django.db.models import QuerySet

from nodes.models import BootLog
from project.jobs.models import Event
from project.networks.access import Access
from stacks import actions, scaling
from stacks.language.values import masked
from stacks.models import Revision, Stack


def stack_summary(stack: Stack) -> dict[str, Any]:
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


def stack_list(access: Access) -> list[dict[str, Any]]:
    stacks = access.network.stacks.live().select_related("provider").defer("outputs", "drift")
    return [stack_summary(stack) for stack in stacks]


def stack_detail(access: Access, stack: Stack, *, reveal: bool = False) -> dict[str, Any]:
    resources = stack.resources.values_list("path", "type", "status", "physical_id", "reason")
    failed = BootLog.objects.filter(node__owner=stack.key, status=BootLog.Status.FAILED)
    return stack_summary(stack) | {
        "revision": stack.revision.number if stack.revision else None,
        "parameters": masked(stack.revision.parameters) if stack.revision else {},
        "outputs": actions.outputs(access, stack, reveal=reveal),
        "output_errors": {
            name: each["error"] for name, each in stack.outputs.items() if each["error"]
        },
        "resources": [
            dict(zip(("name", "type", "status", "id", "reason"), row, strict=True))
            for row in resources
        ],
        "nodes": list(stack.nodes.values("name", "status", "address", "user", "links")),
        "scaling": [group.as_json() for group in scaling.groups_of(stack)],
        "failed_user_data": [
            {"node": log.node.name, "last_lines": log.last_lines}
            for log in failed.select_related("node")
        ],
    }


def revision_report(revision: Revision) -> dict[str, Any]:
    return {
        "number": revision.number,
        "at": revision.created_at.isoformat(),
        "actor": revision.actor,
        "note": revision.note,
        "succeeded": revision.succeeded,
        "parameters": masked(revision.parameters),
    }


def events_of(stack: Stack) -> QuerySet[Event]:
    return Event.objects.filter(job__subject=stack.key)
