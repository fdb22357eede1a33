"""The calls that describe stacks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from project.errors import Refused
from project.jobs.models import Event, Job, Status
from stacks import reports
from stacks.cloudformation import options
from stacks.cloudformation.caller import IN_REVIEW, Caller, Calls, Fields, paged
from stacks.cloudformation.templates import as_text, parameter_list, types_by_name
from stacks.language.program import load
from stacks.models import DELETED, Resource, Stack
from stacks.resources import SCHEMAS

STACK_TYPE = "AWS::CloudFormation::Stack"
NEVER_BEGUN = ("PENDING", "CREATE_SKIPPED")
_STORED_AS = {
    "UPDATE_IN_PROGRESS": ["CREATE_IN_PROGRESS"],
    "UPDATE_FAILED": ["CREATE_FAILED"],
    "UPDATE_COMPLETE": ["CREATE_COMPLETE"],
    "UPDATE_ROLLBACK_COMPLETE": ["CREATE_COMPLETE", "UPDATE_COMPLETE"],
}
"""The other statuses that `_states` may show as each of these."""

call = Calls()


def _states(stacks: Sequence[Stack]) -> Iterator[Fields]:
    history = defaultdict(list)
    jobs = Job.objects.filter(subject__in=[stack.key for stack in stacks])
    for subject, *outcome in jobs.values_list("subject", "status", "error"):
        history[subject].append(outcome)
    for stack in stacks:
        status, reason, outcomes = stack.status, stack.reason, history[stack.key]
        if status.startswith("CREATE") and outcomes[1:]:
            status = status.replace("CREATE", "UPDATE")  # On AWS, a second try is an update.
        # A job that is refused leaves the status as it was, which a waiter would take for success.
        refused = outcomes and outcomes[0][0] in (Status.FAILED, Status.CANCELLED)
        if status == "UPDATE_COMPLETE" and refused:
            status, reason = "UPDATE_ROLLBACK_COMPLETE", outcomes[0][1]
        yield {
            "StackStatus": status,
            "StackStatusReason": reason or None,
            "CreationTime": stack.created_at,
            "LastUpdatedTime": stack.updated_at if outcomes[1:] else None,
            "DeletionTime": stack.updated_at if status == DELETED else None,
        }


def status_of(stack: Stack) -> str:
    return str(next(_states([stack]))["StackStatus"])


def _details(stack: Stack) -> Fields:
    outputs = [
        {
            "OutputKey": name,
            "OutputValue": None if each["error"] else as_text(each["value"]),
            "Description": each["error"] or each["description"] or None,
            "ExportName": as_text(each["export"]) if each["export"] else None,
        }
        for name, each in stack.outputs.items()
    ]
    revision = stack.revision
    return {
        "Description": (revision and revision.description) or None,
        "Parameters": (revision and parameter_list(revision.marked_parameters)) or None,
        "Outputs": outputs or None,
        "Tags": options.tag_list(options.tags_of(stack)),
        "EnableTerminationProtection": stack.protected,
        "NotificationARNs": [],
    }


@call("DescribeStacks", "StackName", "NextToken")
def describe_stacks(caller: Caller, given: Fields) -> Fields:
    named = [caller.stack(given["StackName"])] if "StackName" in given else None
    stacks, more = paged(named or caller.stacks.live().select_related("revision"), given)
    kept = options.in_force(stacks)
    described = [
        caller.identity(stack) | state | _details(stack) | kept[stack.id]
        for stack, state in zip(stacks, _states(stacks), strict=True)
    ]
    return more | {"Stacks": described}


@call("ListStacks", "StackStatusFilter", "NextToken")
def list_stacks(caller: Caller, given: Fields) -> Fields:
    """The newest first."""
    rows = caller.stacks.defer("outputs", "drift").order_by("-created_at")
    if wanted := given.get("StackStatusFilter"):
        stored = {each for status in wanted for each in (status, *_STORED_AS.get(status, ()))}
        rows = rows.filter(status__in=stored)
    found: list[Fields] = []
    more = {"NextToken": given.get("NextToken", "")}
    while not found and more["NextToken"] is not None:  # Many a script stops at an empty page.
        stacks, more = paged(rows, more)
        found = [
            caller.identity(stack) | state
            for stack, state in zip(stacks, _states(stacks), strict=True)
            if not wanted or state["StackStatus"] in wanted
        ]
    return more | {"StackSummaries": found}


@call("DescribeStackEvents", "StackName", "NextToken")
def describe_events(caller: Caller, given: Fields) -> Fields:
    """The newest first."""
    stack = caller.stack(given["StackName"])
    rows = reports.events_of(stack).exclude(status__in=("", *NEVER_BEGUN))
    columns = rows.values_list("pk", "id", "at", "about", "status", "message", named=True)
    events, more = paged(columns.order_by("-id"), given)
    if stack.status == IN_REVIEW:  # Tools take the first event without looking for one.
        events = [Event(id=0, about=stack.name, status=IN_REVIEW, at=stack.created_at)]
    identity, paths = caller.identity(stack), {event.about for event in events}
    resources = stack.resources.filter(path__in=paths).order_by()
    known = {path: rest for path, *rest in resources.values_list("path", "type", "physical_id")}
    known.setdefault(stack.name, [STACK_TYPE, identity["StackId"]])
    declared = _declared_types(stack) if paths - known.keys() else {}
    described = []
    for event in events:
        type_name, physical_id = known.get(event.about, (declared.get(event.about, ""), ""))
        described.append(
            identity
            | {
                "EventId": event.id,
                "LogicalResourceId": event.about,
                "PhysicalResourceId": physical_id,
                "ResourceType": type_name,
                "Timestamp": event.at,
                "ResourceStatus": event.status,
                "ResourceStatusReason": event.message or None,
            }
        )
    return more | {"StackEvents": described}


def _declared_types(stack: Stack) -> dict[str, str]:
    """For what the last change removed or rolled back, which has no row any more."""
    recent = reversed(stack.revisions.select_related("bundle")[:2])
    programs = (load(each.bundle.open(), SCHEMAS) for each in recent)
    return {name: t for program in programs for name, t in types_by_name(program).items()}


def _resources(stack: Stack) -> QuerySet[Resource]:
    return stack.resources.exclude(status__in=NEVER_BEGUN).defer("versions")


def resource_in(caller: Caller, given: Fields) -> Resource:
    stack, path = caller.stack(given["StackName"]), given["LogicalResourceId"]
    if resource := _resources(stack).filter(path=path).first():
        return resource
    raise Refused(f"Resource {path} does not exist for stack {stack}")


def _resource(resource: Resource, timestamp: str = "LastUpdatedTimestamp") -> Fields:
    return {
        "LogicalResourceId": resource.path,
        "PhysicalResourceId": resource.physical_id or None,
        "ResourceType": resource.type,
        "ResourceStatus": resource.status,
        "ResourceStatusReason": resource.reason or None,
        timestamp: resource.stack.updated_at,
    }


@call("DescribeStackResource", "StackName", "LogicalResourceId")
def describe_resource(caller: Caller, given: Fields) -> Fields:
    resource = resource_in(caller, given)
    return {"StackResourceDetail": caller.identity(resource.stack) | _resource(resource)}


@call("DescribeStackResources", "StackName", "LogicalResourceId", "PhysicalResourceId")
def describe_resources(caller: Caller, given: Fields) -> Fields:
    if ("StackName" in given) == ("PhysicalResourceId" in given):
        raise Refused("Give either a StackName or a PhysicalResourceId.")
    if "StackName" in given:
        stack = caller.stack(given["StackName"])
    elif owner := caller.stacks.filter(resources__physical_id=given["PhysicalResourceId"]).first():
        stack = owner
    else:
        raise Refused(f"Stack for {given['PhysicalResourceId']} does not exist")
    resources, identity = _resources(stack), caller.identity(stack)
    if "LogicalResourceId" in given:
        resources = resources.filter(path=given["LogicalResourceId"])
    return {"StackResources": [identity | _resource(each, "Timestamp") for each in resources]}


@call("ListStackResources", "StackName", "NextToken")
def list_resources(caller: Caller, given: Fields) -> Fields:
    resources, more = paged(_resources(caller.stack(given["StackName"])), given)
    return more | {"StackResourceSummaries": [*map(_resource, resources)]}


@call("ListExports", "NextToken")
def list_exports(caller: Caller, given: Fields) -> Fields:
    rows = caller.access.network.exports.filter(stack__provider=caller.provider)
    exports, more = paged(rows.select_related("stack").order_by("name"), given)
    listed = [
        {
            "ExportingStackId": caller.arn(each.stack.name, each.stack.id),
            "Name": each.name,
            "Value": as_text(each.value),
        }
        for each in exports
    ]
    return more | {"Exports": listed}
