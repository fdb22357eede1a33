"""The calls about change sets, which are stored plans."""

import json
import re
from operator import itemgetter

from django.db import IntegrityError

from project.db import writing
from project.errors import Refused
from project.jobs.models import Job, Status
from project.networks.models import Role
from stacks import actions
from stacks.cloudformation import proposals, templates
from stacks.cloudformation.caller import Caller, Calls, Fields, id_in, paged
from stacks.cloudformation.errors import Fault
from stacks.cloudformation.models import ChangeSet
from stacks.cloudformation.options import tag_list
from stacks.sources import Sources

NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]*")
# `aws cloudformation deploy` looks for these words.
NO_CHANGES = (
    "The submitted information didn't contain changes. "
    "Submit different information to create a change set."
)
_ACTIONS: dict[str, Fields] = {
    "create": {"Action": "Add"},
    "update": {"Action": "Modify", "Replacement": "False"},
    "replace": {"Action": "Modify", "Replacement": "True"},
    "may_replace": {"Action": "Modify", "Replacement": "Conditional"},
    "delete": {"Action": "Remove"},
    "retain": {"Action": "Remove", "PolicyAction": "Retain"},
}

call = Calls()


def _find(caller: Caller, given: Fields) -> ChangeSet | None:
    name = given["ChangeSetName"]
    if own_id := id_in(name):
        return caller.change_sets.filter(id=own_id).first()
    if "StackName" not in given:
        raise Refused("StackName must be specified if ChangeSetName is not specified as an ARN.")
    stack = caller.find(given["StackName"])
    return caller.change_sets.filter(stack_id=stack.id, name=name).last() if stack else None


def _get(caller: Caller, given: Fields) -> ChangeSet:
    caller.access.require(Role.OPERATOR)  # It is a plan.
    if found := _find(caller, given):
        return found
    raise Fault("ChangeSetNotFound", f"ChangeSet [{given['ChangeSetName']}] does not exist", 404)


def _changes(plan: Job) -> list[Fields]:
    return plan.result["plan"]["changes"] if plan.status == Status.SUCCEEDED else []


def _state(caller: Caller, change_set: ChangeSet) -> tuple[str, str, str | None]:
    """Its status, its execution's status, and the reason."""
    plan, execution = change_set.plan, change_set.execution
    if plan.is_active:
        return "CREATE_IN_PROGRESS", "UNAVAILABLE", None
    if reason := proposals.obstacle(plan):
        return "FAILED", "UNAVAILABLE", reason
    if change_set.repeats and not _changes(plan):
        return "FAILED", "UNAVAILABLE", NO_CHANGES
    if execution:
        ended = "COMPLETE" if execution.status == Status.SUCCEEDED else "FAILED"
        return "CREATE_COMPLETE", f"EXECUTE_{'IN_PROGRESS' if execution.is_active else ended}", None
    stacks = caller.access.network.stacks
    moved = stacks.filter(id=change_set.stack_id, version__gt=change_set.stack_version)
    rival = stacks.live().filter(name=change_set.stack_name).exclude(id=change_set.stack_id)
    return "CREATE_COMPLETE", "OBSOLETE" if (moved | rival).exists() else "AVAILABLE", None


def _summary(caller: Caller, change_set: ChangeSet) -> Fields:
    status, execution, reason = _state(caller, change_set)
    return {
        "ChangeSetId": caller.arn(change_set.name, change_set.id, "changeSet"),
        "ChangeSetName": change_set.name,
        "StackId": caller.arn(change_set.stack_name, change_set.stack_id),
        "StackName": change_set.stack_name,
        "Description": change_set.description or None,
        "CreationTime": change_set.created_at,
        "Status": status,
        "StatusReason": reason,
        "ExecutionStatus": execution,
    }


@call(
    "CreateChangeSet",
    *proposals.FIELDS,
    "UsePreviousTemplate",
    *("ChangeSetName", "ChangeSetType", "Description", "OnStackFailure", "IncludeNestedStacks"),
)
def create(caller: Caller, given: Fields) -> Fields:
    name, sort = given["ChangeSetName"], given.get("ChangeSetType", "UPDATE")
    if not NAME.fullmatch(name):
        raise Refused("A change set's name starts with a letter, and has letters, digits and -.")
    if sort not in ("CREATE", "UPDATE"):
        raise Refused(f"A change set of the type {sort} is not supported.")
    rollback = proposals.rolls_back(given, "OnStackFailure")
    propose = proposals.to_create if sort == "CREATE" else proposals.to_update
    if not given.get("Tags"):  # `aws cloudformation deploy` sends an empty list for no --tags.
        given = {name: each for name, each in given.items() if name != "Tags"}
    request, parameters, options, repeats = propose(caller, given)
    try:
        with writing():
            change_set = ChangeSet.objects.create(
                provider=caller.provider,
                name=name,
                description=given.get("Description", ""),
                stack_id=request.stack_id,
                stack_name=request.name,
                stack_version=request.version,
                bundle_id=str(request.bundle_id),
                parameters=templates.parameter_list(parameters),
                options=options,
                repeats=repeats,
                rolls_back=rollback,
                plan=actions.plan(caller.access, request, keep=True),
            )
    except IntegrityError:
        raise Fault("AlreadyExistsException", f"ChangeSet {name} already exists") from None
    proposals.linger(change_set.plan)
    summary = _summary(caller, change_set)
    return {"Id": summary["ChangeSetId"], "StackId": summary["StackId"]}


def _change(change: Fields) -> Fields:
    action = _ACTIONS[change["action"]]
    targets = [
        {
            "Attribute": "Properties",
            "Name": each["name"],
            "RequiresRecreation": "Always" if each["replaces"] else "Never",
        }
        for each in (change["properties"] if action["Action"] == "Modify" else ())
    ]
    described = {
        "LogicalResourceId": change["resource"],
        "ResourceType": change["type"],
        "Scope": ["Properties"] if targets else [],
        "Details": [{"Target": target} for target in targets],
    }
    return {"Type": "Resource", "ResourceChange": action | described}


@call("DescribeChangeSet", "ChangeSetName", "StackName", "NextToken")
def describe(caller: Caller, given: Fields) -> Fields:
    change_set = _get(caller, given)
    changes, more = paged(_changes(change_set.plan), given, itemgetter("resource"))
    details = {"Parameters": change_set.parameters, "Changes": [*map(_change, changes)]}
    details["Tags"] = tag_list(change_set.plan.payload["tags"])
    return _summary(caller, change_set) | dict(change_set.options) | details | more


@call("ListChangeSets", "StackName", "NextToken")
def list_change_sets(caller: Caller, given: Fields) -> Fields:
    rows = caller.change_sets.filter(stack_id=caller.stack(given["StackName"]).id, execution=None)
    change_sets, more = paged(rows.select_related("plan"), given)
    return more | {"Summaries": [_summary(caller, each) for each in change_sets]}


@call("ExecuteChangeSet", "ChangeSetName", "StackName", "DisableRollback")
def execute(caller: Caller, given: Fields) -> Fields:
    with writing():
        change_set = _get(caller, given)
        status, execution, _ = _state(caller, change_set)
        if execution != "AVAILABLE":
            message = f"ChangeSet [{change_set}] cannot be executed: it is {status}, {execution}."
            raise Fault("InvalidChangeSetStatus", message)
        rollback = change_set.rolls_back
        if "DisableRollback" in given:
            if rollback is not None:
                raise Refused("The change set has OnStackFailure, so takes no DisableRollback.")
            rollback = not given["DisableRollback"]
        job = proposals.start(caller, change_set.plan, rollback, change_set.options)
        change_set.execution = job
        change_set.save(update_fields=["execution"])
    proposals.linger(job)
    return {}


@call("DeleteChangeSet", "ChangeSetName", "StackName")
def delete(caller: Caller, given: Fields) -> Fields:
    caller.access.require(Role.OPERATOR)
    if change_set := _find(caller, given):
        if change_set.execution and change_set.execution.is_active:
            raise Fault("InvalidChangeSetStatus", f"ChangeSet [{change_set}] is being executed.")
        caller.access.audit("change-set.delete", change_set.stack_name, change_set.name)
        change_set.delete()
    return {}


@call("GetTemplate", "StackName", "ChangeSetName", "TemplateStage")
def get_template(caller: Caller, given: Fields) -> Fields:
    """A template may spell out a secret, which only an operator may see."""
    if "ChangeSetName" in given:
        change_set = _get(caller, given)
        name, bundle = change_set.stack_name, change_set.bundle.open()
        sources = Sources(bundle, change_set.plan.payload["parameters"])
    else:
        revision = templates.revision_of(caller.stack(given.get("StackName", "")))
        name, bundle = revision.stack.name, revision.bundle.open()
        sources = Sources(bundle, revision.given, revision.parameters)
    if sources.mask.secrets and not caller.access.can_operate:
        text = "\n".join([*sources.lines(bundle.entry), ""])
    else:
        content = bundle.files[bundle.entry]
        text = content.decode(json.detect_encoding(content), errors="replace")
        if sources.mask.secrets:
            caller.access.audit("stack.reveal", name, "its template")
    return {"TemplateBody": text, "StagesAvailable": ["Original"]}
