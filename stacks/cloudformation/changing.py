"""The calls that change stacks."""

from project.db import writing
from project.errors import Refused
from project.jobs.models import Job
from project.networks.models import Role
from stacks import actions
from stacks.cloudformation import proposals
from stacks.cloudformation.caller import IN_REVIEW, Caller, Calls, Fields
from stacks.cloudformation.reading import resource_in, status_of
from stacks.models import DELETED, Stack

MOST_WAIT_SECONDS = 50
"""AWS's clients give up after 60."""

call = Calls()


def _sound_plan(caller: Caller, proposal: proposals.Proposal) -> Job:
    """The caller waits for it, because only the call's own answer can carry a refusal."""
    plan = proposals.linger(actions.plan(caller.access, proposal.request), MOST_WAIT_SECONDS)
    if plan.is_active:
        raise Refused("No plan came in time. See that a worker is running, or use a change set.")
    if reason := proposals.obstacle(plan):
        raise Refused(reason)
    if proposal.repeats and not plan.result["plan"]["changes"]:
        raise Refused("No updates are to be performed.")
    return plan


@call(
    "CreateStack", *proposals.FIELDS, "DisableRollback", "OnFailure", "EnableTerminationProtection"
)
def create(caller: Caller, given: Fields) -> Fields:
    rollback = proposals.rolls_back(given, "OnFailure")
    proposal = proposals.to_create(caller, given)
    plan, request = _sound_plan(caller, proposal), proposal.request
    with writing():
        job = proposals.start(caller, plan, rollback, proposal.options)
        if given.get("EnableTerminationProtection"):
            actions.protect(caller.access, caller.stacks.get(id=request.stack_id), True)
    proposals.linger(job)
    return {"StackId": caller.arn(request.name, request.stack_id)}


@call("UpdateStack", *proposals.FIELDS, "UsePreviousTemplate", "DisableRollback")
def update(caller: Caller, given: Fields) -> Fields:
    proposal = proposals.to_update(caller, given)
    plan = _sound_plan(caller, proposal)
    rollback = not given.get("DisableRollback")
    proposals.linger(proposals.start(caller, plan, rollback, proposal.options))
    return {"StackId": caller.arn(proposal.request.name, proposal.request.stack_id)}


def _stack_in(caller: Caller, given: Fields, *statuses: str) -> Stack:
    caller.access.require(Role.OPERATOR)
    stack = caller.stack(given["StackName"])
    if (status := status_of(stack)) not in statuses:
        raise Refused(f"The stack {stack} is in {status} state, not {' or '.join(statuses)}.")
    return stack


def _roll_back(caller: Caller, stack: Stack) -> None:
    request = actions.request_rollback(stack)
    request.allow_data_loss = True
    proposals.linger(actions.deploy(caller.access, request))


def _refuse_if_built(stack: Stack, update: Job) -> None:
    if stack.succeeded_at and stack.succeeded_at >= update.created_at:
        raise Refused("The update is already built, and can no longer be rolled back.")


@call("CancelUpdateStack", "StackName")
def cancel_update(caller: Caller, given: Fields) -> Fields:
    """The engine leaves a cancelled update where it stopped, and AWS rolls it back."""
    stack = _stack_in(caller, given, "UPDATE_IN_PROGRESS")
    if stack.good_revision is None:
        raise Refused(f"The stack {stack} was never complete, so has nothing to go back to.")
    if running := stack.jobs.active().first():
        _refuse_if_built(stack, running)
    job = proposals.linger(actions.cancel(caller.access, stack), MOST_WAIT_SECONDS)
    if job.is_active:
        raise Refused("The update is cancelled but has not stopped yet. Then call RollbackStack.")
    stack.refresh_from_db()
    _refuse_if_built(stack, job)
    if stack.failed:
        _roll_back(caller, stack)
    return {}


@call("RollbackStack", "StackName")
def roll_back(caller: Caller, given: Fields) -> Fields:
    stack = _stack_in(caller, given, "CREATE_FAILED", "UPDATE_FAILED")
    _roll_back(caller, stack)
    return {"StackId": caller.arn(stack.name, stack.id)}


@call("ContinueUpdateRollback", "StackName")
def continue_rollback(caller: Caller, given: Fields) -> Fields:
    _roll_back(caller, _stack_in(caller, given, "UPDATE_ROLLBACK_FAILED"))
    return {}


@call("DeleteStack", "StackName", "RetainResources", "DeletionMode")
def delete(caller: Caller, given: Fields) -> Fields:
    caller.access.require(Role.OPERATOR)
    if given.get("DeletionMode", "STANDARD") != "STANDARD":
        raise Refused("A delete cannot be forced. Name what is to stay in RetainResources.")
    stack = caller.find(given["StackName"])
    if stack is None or stack.status in (DELETED, "DELETE_IN_PROGRESS"):
        return {}  # As on AWS.
    if stack.status != IN_REVIEW:
        leave = given.get("RetainResources", [])
        for path in set(leave) - set(stack.resources.values_list("path", flat=True)):
            raise Refused(f"Resource {path} does not exist for stack {stack}")
        request = actions.request_delete(stack, leave)
        request.allow_data_loss = True
        proposals.linger(actions.deploy(caller.access, request))
    caller.change_sets.filter(stack_id=stack.id).delete()
    return {}


@call("UpdateTerminationProtection", "StackName", "EnableTerminationProtection")
def protect(caller: Caller, given: Fields) -> Fields:
    caller.access.require(Role.OPERATOR)
    stack = caller.stack(given["StackName"])
    if stack.status in (IN_REVIEW, DELETED):
        raise Refused(f"The stack {stack} is in {stack.status} state, and has nothing to protect.")
    if stack.protected != given["EnableTerminationProtection"]:  # Tools say it at every deploy.
        actions.protect(caller.access, stack, not stack.protected)
    return {"StackId": caller.arn(stack.name, stack.id)}


@call("SignalResource", "StackName", "LogicalResourceId", "UniqueId", "Status")
def signal(caller: Caller, given: Fields) -> Fields:
    resource, success = resource_in(caller, given), given["Status"] == "SUCCESS"
    actions.signal(caller.access, resource, given["UniqueId"], success)
    return {}
