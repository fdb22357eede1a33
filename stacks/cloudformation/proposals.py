"""From a call to a plan, and from a plan to a deploy. Stack calls and change sets share this."""

from typing import Any, NamedTuple

from project.db import writing
from project.errors import Refused
from project.jobs.models import Job, Status
from project.jobs.waiting import while_active
from project.networks.models import Role
from stacks import actions
from stacks.cloudformation import options, templates
from stacks.cloudformation.caller import IN_REVIEW, Caller, Fields
from stacks.cloudformation.errors import Fault
from stacks.engine.diff import same
from stacks.engine.request import Request
from stacks.inputs import context_for
from stacks.language.program import Program, load
from stacks.language.values import Value, is_secret, revealed
from stacks.models import Revision, Stack, StoredBundle
from stacks.resources import SCHEMAS

FIELDS = ("StackName", "TemplateBody", "Parameters", "Capabilities", "Tags")
LINGER_SECONDS = 2.0
_UPDATABLE = (
    *("CREATE_COMPLETE", "CREATE_FAILED"),
    *("UPDATE_COMPLETE", "UPDATE_FAILED", "UPDATE_ROLLBACK_COMPLETE"),
)


class Proposal(NamedTuple):
    request: Request
    parameters: dict[str, Value]
    options: Fields
    repeats: bool
    """The stack was last built, wholly, from this template, these parameters and these tags."""


def to_create(caller: Caller, given: Fields) -> Proposal:
    caller.access.require(Role.OPERATOR)
    name = given["StackName"]
    stack = caller.find(name) or Stack(name=name, status=IN_REVIEW)
    if stack.status != IN_REVIEW:
        raise Fault("AlreadyExistsException", f"Stack [{name}] already exists")
    if caller.access.network.stacks.live().filter(name=stack.name).exists():
        message = f"Stack [{name}] already exists, at another provider of this network"
        raise Fault("AlreadyExistsException", message)
    return _propose(caller, given, stack)


def to_update(caller: Caller, given: Fields) -> Proposal:
    caller.access.require(Role.OPERATOR)
    stack = caller.stack(given["StackName"])
    if stack.status not in _UPDATABLE:
        arn = caller.arn(stack.name, stack.id)
        raise Refused(f"Stack:{arn} is in {stack.status} state and can not be updated.")
    return _propose(caller, given, stack)


def _propose(caller: Caller, given: Fields, stack: Stack) -> Proposal:
    if given.get("UsePreviousTemplate") and "TemplateBody" in given:
        raise Refused("Give either a TemplateBody or UsePreviousTemplate.")
    reuses, last = given.get("UsePreviousTemplate"), stack.revision
    bundle = templates.revision_of(stack).bundle.open() if reuses else templates.bundle_in(given)
    program = load(bundle, SCHEMAS)
    pairs = [_parameter(each, program, last) for each in given.get("Parameters", ())]
    options.refuse_repeats("parameter", (name for name, _ in pairs))
    parameters, tags = dict(pairs), options.tags_in(given, stack)
    context = context_for(caller.provider, stack.name, stack.id, None)
    values = dict(program.start(parameters, context).parameters)
    _check_capabilities(program, given.get("Capabilities", ()))
    stored = StoredBundle.store(caller.access.network, bundle)
    request = actions.request_deploy(
        caller.access, stack.name, caller.provider, stored, parameters, keep_parameters=False
    )
    request.stack_id, request.version, request.tags = stack.id, stack.version, tags
    repeats = (
        last is not None
        and not stack.failed
        and [*last.bundle.open().files.values()] == [*bundle.files.values()]
        and same(last.parameters, values)
        and last.tags == tags
    )
    return Proposal(request, values, {"Capabilities": given.get("Capabilities") or None}, repeats)


def _parameter(entry: Fields, program: Program, last: Revision | None) -> tuple[str, Any]:
    name = entry.get("ParameterKey", "")
    if bool(entry.get("UsePreviousValue")) == ("ParameterValue" in entry):
        raise Refused(f'Give the parameter "{name}" either a ParameterValue or UsePreviousValue.')
    if "ParameterValue" in entry:
        return name, entry["ParameterValue"]
    if last is None or name not in last.parameters:
        raise Refused(f'The parameter "{name}" has no previous value.')
    declared = program.parameters.get(name)
    if is_secret(last.parameters[name]) and declared and not declared.secret:
        raise Refused(f'The parameter "{name}" was hidden and no longer is. Give it a value.')
    return name, last.given.get(name, revealed(last.parameters[name]))


def _check_capabilities(program: Program, granted: list[str]) -> None:
    needed = templates.iam_types(templates.resource_types(program))
    if needed and not {"CAPABILITY_IAM", "CAPABILITY_NAMED_IAM"} & set(granted):
        raise Fault("InsufficientCapabilitiesException", "Requires capabilities : [CAPABILITY_IAM]")


def linger(job: Job, seconds: float = LINGER_SECONDS) -> Job:
    """AWS's waiters look at once and then sleep for 30 s, so a quick job should have ended."""
    for _ in while_active(job, seconds):
        pass
    return job


def obstacle(plan: Job) -> str:
    """Why a plan that has ended cannot be deployed, if anything."""
    if plan.status != Status.SUCCEEDED:
        return plan.error or "The plan was cancelled."
    return "\n".join(
        "{file}:{line}:{column}: {severity}: {message}".format_map(each)
        for each in plan.result["plan"]["diagnostics"]
        if each["severity"] != "warning"
    )


def rolls_back(given: Fields, choice: str) -> bool | None:
    """None if the call does not say, and then AWS's default is to roll back."""
    if choice in given and "DisableRollback" in given:
        raise Refused(f"Give either {choice} or DisableRollback.")
    if given.get(choice) == "DELETE":
        raise Refused(f"{choice}=DELETE is not supported. Use ROLLBACK, then delete the stack.")
    if choice in given:
        return bool(given[choice] == "ROLLBACK")
    return not given["DisableRollback"] if "DisableRollback" in given else None


def start(caller: Caller, plan: Job, rollback: bool | None, asked: Fields) -> Job:
    """As on AWS, DeletionPolicy alone decides what becomes of data."""
    rollback, stack_id = rollback is not False, plan.payload["stack_id"]
    if rollback and caller.stacks.filter(id=stack_id, status="CREATE_FAILED").exists():
        raise Refused("A rollback would empty this stack. Update it with DisableRollback.")
    with writing():
        job = actions.deploy_plan(
            caller.access, plan, allow_data_loss=True, rollback_on_failure=rollback
        )
        options.record(job, asked)
        caller.change_sets.filter(stack_id=stack_id).exclude(plan=plan).delete()
    return job
