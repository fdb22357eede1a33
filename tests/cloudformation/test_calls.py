from datetime import timedelta

import pytest
from botocore.exceptions import ClientError
from django.test import Client
from django.utils import timezone

from nodes.drivers.simulator.driver import Simulator
from project.jobs import run
from project.jobs.turn import take_turn
from project.networks.models import Role
from stacks import actions
from stacks.cloudformation import caller, keys, protocol, reading, signature
from stacks.cloudformation.endpoint import CALLS
from tests.cloudformation.samples import SECRET, TEMPLATE, WAITING

APP = {"StackName": "app"}
NEW = APP | {"TemplateBody": TEMPLATE}


def size(number):
    return [{"ParameterKey": "Size", "ParameterValue": str(number)}]


def refusal(call, **given):
    with pytest.raises(ClientError) as raised:
        call(**given)
    return "{Code}: {Message}".format_map(raised.value.response["Error"])


def described(cfn, name="app"):
    return cfn.describe_stacks(StackName=name)["Stacks"][0]


def outputs(cfn):
    return {each["OutputKey"]: each["OutputValue"] for each in described(cfn)["Outputs"]}


def test_each_call_honours_only_what_aws_has():
    for action, (_, honoured) in CALLS.items():
        assert honoured <= protocol.operation(action).input_shape.members.keys(), action


def test_a_stack_is_created_read_updated_and_deleted(cfn, yard):
    arn = cfn.create_stack(**NEW, Tags=[])["StackId"]
    assert outputs(cfn) == {"Id": arn, "Size": "1", "Word": "****"}
    assert described(cfn)["Description"] == "A <disk> & more"
    assert cfn.list_exports()["Exports"] == [
        {"ExportingStackId": arn, "Name": "app-size", "Value": "1"}
    ]
    (disk,) = yard.things("volume")
    one = cfn.describe_stack_resource(**APP, LogicalResourceId="Disk")["StackResourceDetail"]
    (listed,) = cfn.list_stack_resources(**APP)["StackResourceSummaries"]
    (found,) = cfn.describe_stack_resources(PhysicalResourceId=disk)["StackResources"]
    assert {each["PhysicalResourceId"] for each in (one, listed, found)} == {disk}
    newest = cfn.describe_stack_events(**APP)["StackEvents"][0]
    assert (newest["PhysicalResourceId"], newest["ResourceStatus"]) == (arn, "CREATE_COMPLETE")
    assert refusal(cfn.create_stack, **NEW).startswith("AlreadyExistsException")
    assert refusal(cfn.update_stack, **NEW) == "ValidationError: No updates are to be performed."

    cfn.update_stack(**APP, UsePreviousTemplate=True, Parameters=size(2))
    assert (described(cfn)["StackStatus"], outputs(cfn)["Size"]) == ("UPDATE_COMPLETE", "2")
    kept = [{"ParameterKey": name, "UsePreviousValue": True} for name in ("Size", "Word")]
    assert "No updates" in refusal(cfn.update_stack, **NEW, Parameters=kept)

    cfn.delete_stack(**APP)
    cfn.delete_stack(**APP)
    assert (described(cfn, arn)["StackStatus"], yard.things("volume")) == ("DELETE_COMPLETE", {})
    assert "Stack with id app does not exist" in refusal(cfn.describe_stacks, **APP)
    assert cfn.list_stacks(StackStatusFilter=["CREATE_COMPLETE"])["StackSummaries"] == []
    assert len(cfn.list_stacks()["StackSummaries"]) == 1


def test_a_change_set_is_reviewed_and_executed(cfn):
    first = APP | {"ChangeSetName": "first"}
    made = cfn.create_change_set(**NEW | first, ChangeSetType="CREATE")
    assert described(cfn)["StackStatus"] == "REVIEW_IN_PROGRESS"
    assert "AlreadyExists" in refusal(cfn.create_change_set, **NEW | first, ChangeSetType="CREATE")
    assert SECRET not in str(shown := cfn.describe_change_set(**first))
    assert [each["ResourceChange"]["Action"] for each in shown["Changes"]] == ["Add"]
    cfn.execute_change_set(ChangeSetName=made["Id"])
    assert outputs(cfn)["Id"] == made["StackId"]
    assert "InvalidChangeSetStatus" in refusal(cfn.execute_change_set, **first)

    for name, number in {"same": 1, "more": 2, "most": 3}.items():
        cfn.create_change_set(**NEW, ChangeSetName=name, Parameters=size(number))
    same, more, _ = cfn.list_change_sets(**APP)["Summaries"]
    assert (same["Status"], more["ExecutionStatus"]) == ("FAILED", "AVAILABLE")
    assert "didn't contain changes" in same["StatusReason"]
    cfn.delete_change_set(**APP, ChangeSetName="same")
    assert "ChangeSetNotFound" in refusal(cfn.describe_change_set, **APP, ChangeSetName="same")
    cfn.execute_change_set(**APP, ChangeSetName="more")
    assert (outputs(cfn)["Size"], cfn.list_change_sets(**APP)["Summaries"]) == ("2", [])


def test_a_change_of_outputs_alone_is_a_change(cfn):
    cfn.create_stack(**NEW)
    cfn.update_stack(**APP, TemplateBody=TEMPLATE + "  More: {Value: é}\n")
    assert outputs(cfn)["More"] == "é"


@pytest.fixture
def real_waits(monkeypatch):
    monkeypatch.setattr(Simulator, "answers_signals", False)
    monkeypatch.setattr(run, "PARK_AFTER", 0.01)


@pytest.mark.parametrize(
    ("options", "signals", "status"),
    [
        ({}, {"a": "SUCCESS", "b": "SUCCESS"}, "CREATE_COMPLETE"),
        ({}, {"a": "FAILURE"}, "ROLLBACK_COMPLETE"),
        ({"DisableRollback": True}, {"a": "FAILURE"}, "CREATE_FAILED"),
    ],
)
def test_signals_decide_and_a_failure_rolls_back(cfn, yard, real_waits, options, signals, status):
    cfn.create_stack(**APP, TemplateBody=WAITING, **options)
    ready = APP | {"LogicalResourceId": "Ready"}
    for name, word in signals.items():
        assert described(cfn)["StackStatus"] == "CREATE_IN_PROGRESS"
        cfn.signal_resource(**ready, UniqueId=name, Status=word)
        take_turn(yard.stack().jobs.get().id)
    assert described(cfn)["StackStatus"] == status
    assert "ValidationError" in refusal(
        cfn.signal_resource, **ready, UniqueId="c", Status="SUCCESS"
    )


def test_an_update_that_its_job_refuses_does_not_read_as_a_success(cfn, yard):
    cfn.create_stack(**NEW)
    yard.run(yard.request(TEMPLATE, {"Size": 2}), approved="another plan")
    assert described(cfn)["StackStatus"] == "UPDATE_ROLLBACK_COMPLETE"


def test_what_cannot_be_honoured_is_refused_and_nothing_is_made(cfn, yard):
    user = "Resources: {U: {Type: AWS::IAM::User}}"
    for given, words in [
        (APP | {"TemplateURL": "http://127.0.0.1/t"}, "not fetched"),
        (NEW | {"Tags": [{"Key": "a", "Value": "b"}]}, "cannot honour Tags"),
        (NEW | {"TimeoutInMinutes": 5}, "cannot honour TimeoutInMinutes"),
        (NEW | {"OnFailure": "DELETE"}, "not supported"),
        (NEW | {"OnFailure": "SHRUG"}, "must be one of"),
        (NEW | {"Parameters": size("big")}, 'Parameter "Size"'),
        (NEW | {"StackName": "a b"}, "starts with a letter"),
        (NEW | {"StackName": "a\0"}, "NUL"),
        (APP | {"TemplateBody": "Resources: {A: {Type: No::Such::Type}}"}, "No::Such::Type"),
        (APP | {"TemplateBody": "["}, "(template):"),
        (APP | {"TemplateBody": user}, "InsufficientCapabilities"),
    ]:
        assert words in refusal(cfn.create_stack, **given)
    assert "InvalidAction" in refusal(cfn.list_stack_sets)
    assert not yard.network.stacks.exists()


def test_templates_are_validated_and_summarised(cfn):
    for text in (TEMPLATE, "\ufeff" + TEMPLATE.replace("\n", "\r\n")):
        valid = cfn.validate_template(TemplateBody=text)["Parameters"]
        assert [(p["DefaultValue"], p["NoEcho"]) for p in valid] == [("1", False), ("****", True)]
    summary = cfn.get_template_summary(TemplateBody=TEMPLATE)
    assert summary["ResourceTypes"] == ["AWS::EC2::Volume"]
    assert [each["ParameterType"] for each in summary["Parameters"]] == ["Number", "String"]
    assert "Sise" in refusal(
        cfn.validate_template, TemplateBody=TEMPLATE.replace("Ref Size", "Ref Sise")
    )


def test_roles_and_protection_hold(cfn, connect, yard):
    cfn.create_stack(**NEW, EnableTerminationProtection=True)
    cfn.create_change_set(**NEW, ChangeSetName="more", Parameters=size(2))
    viewer, more = connect("vera", Role.VIEWER), APP | {"ChangeSetName": "more"}
    lift = APP | {"EnableTerminationProtection": False}
    signal = APP | {"LogicalResourceId": "Disk", "UniqueId": "a", "Status": "SUCCESS"}
    for call, given in [
        *((viewer.create_stack, NEW), (viewer.update_stack, NEW), (viewer.delete_stack, APP)),
        *((viewer.execute_change_set, more), (viewer.delete_change_set, more)),
        *((viewer.create_change_set, NEW | more), (viewer.signal_resource, signal)),
        (cfn.update_termination_protection, lift),
    ]:
        assert refusal(call, **given).startswith("AccessDenied")
    assert "protected" in refusal(cfn.delete_stack, **APP)
    assert cfn.get_template(**APP)["TemplateBody"] == TEMPLATE
    for given in (APP, more):
        assert viewer.get_template(**given)["TemplateBody"] == TEMPLATE.replace(SECRET, "******")

    actions.protect(yard.access, yard.stack(), False)
    yard.network.members.filter(user=viewer.key.user).update(role=Role.OPERATOR)
    viewer.delete_stack(**APP)
    assert yard.stack().status == "DELETE_COMPLETE"


def test_a_key_sees_one_provider(cfn, connect, yard):
    arn = cfn.create_stack(**NEW)["StackId"]
    provider = yard.network.providers.create(name="other", driver="simulator")
    other = connect("otto", provider=provider)
    assert other.describe_stacks()["Stacks"] == []
    assert "does not exist" in refusal(other.get_template, StackName=arn)
    other.delete_stack(**APP)
    assert yard.stack().status == "CREATE_COMPLETE"


def test_only_a_fresh_signature_by_a_members_key_counts(cfn, connect, yard, monkeypatch):
    assert Client().post("/cloudformation/", {"Action": "ListStacks"}).status_code == 403
    assert Client().post("/cloudformation", {"Action": "ListStacks"}).status_code == 403
    assert "does not match" in refusal(connect("wrong", secret="wrong").list_stacks)
    altered = connect("altered")
    altered.meta.events.register_first(
        "before-send", lambda request, **_: setattr(request, "body", request.body + "&NextToken=1")
    )
    assert "does not match" in refusal(altered.list_stacks)
    with monkeypatch.context() as patch:
        later = timezone.now() + signature.MOST_SKEW + timedelta(minutes=1)
        patch.setattr(timezone, "now", lambda: later)
        assert "Signature expired" in refusal(cfn.list_stacks)
    yard.network.members.all().delete()
    assert "no longer a member" in refusal(cfn.list_stacks)
    keys.revoke(yard.access, cfn.key)
    assert "InvalidClientTokenId" in refusal(cfn.list_stacks)


def test_a_call_with_a_token_is_done_once(cfn, yard):
    once = NEW | {"ClientRequestToken": "t"}
    assert cfn.create_stack(**once)["StackId"] == cfn.create_stack(**once)["StackId"]
    assert "TokenAlreadyExists" in refusal(cfn.update_stack, **once)


def test_lists_come_in_pages(cfn, monkeypatch):
    for name in "abc":
        cfn.create_stack(StackName=name, TemplateBody=TEMPLATE)
    events = cfn.describe_stack_events(StackName="a")["StackEvents"]
    for module in (caller, reading):
        monkeypatch.setattr(module, "PAGE", 2)
    pages = cfn.get_paginator("describe_stacks").paginate()
    assert [[each["StackName"] for each in p["Stacks"]] for p in pages] == [["a", "b"], ["c"]]
    pages = cfn.get_paginator("describe_stack_events").paginate(StackName="a")
    assert pages.build_full_result()["StackEvents"] == events
