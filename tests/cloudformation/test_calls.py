import pytest

from project.jobs.turn import take_turn
from stacks.cloudformation import protocol
from stacks.cloudformation.endpoint import CALLS
from tests.cloudformation.calling import APP, NEW, described, outputs, refusal, size
from tests.cloudformation.samples import SECRET, TEMPLATE, WAITING


def test_each_call_honours_only_what_aws_has():
    for action, (_, honoured) in CALLS.items():
        assert honoured <= protocol.operation(action).input_shape.members.keys(), action


def test_a_stack_is_created_read_updated_and_deleted(cfn, yard):
    unused = {"RollbackTriggers": [], "MonitoringTimeInMinutes": 0}
    arn = cfn.create_stack(**NEW, Tags=[], RollbackConfiguration=unused)["StackId"]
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
    for name in ("app", arn):
        again = {"StackName": name, "TemplateBody": WAITING}
        assert refusal(cfn.create_stack, **again).startswith("AlreadyExistsException")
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
    (event,) = cfn.describe_stack_events(**APP)["StackEvents"]
    assert event["ResourceStatus"] == "REVIEW_IN_PROGRESS"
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


def test_a_change_set_is_obsolete_once_the_stack_changes_or_its_name_is_taken(cfn, yard):
    for sort, number in {"CREATE": 1, "UPDATE": 2}.items():
        made = cfn.create_change_set(
            **NEW, ChangeSetName="c", ChangeSetType=sort, Parameters=size(9)
        )
        yard.deploy(TEMPLATE, {"Size": number})
        stale = {"ChangeSetName": made["Id"]}
        assert cfn.describe_change_set(**stale)["ExecutionStatus"] == "OBSOLETE"
        assert refusal(cfn.execute_change_set, **stale).startswith("InvalidChangeSetStatus")


def test_characters_that_xml_lacks_do_not_break_an_answer(cfn):
    template = "Parameters: {P: {Type: String}}\n" + WAITING + "Outputs: {O: {Value: !Ref P}}"
    given = [{"ParameterKey": "P", "ParameterValue": "]]><a>&amp;\r\n\x1b\uffff😀"}]
    cfn.create_stack(**APP, TemplateBody=template, Parameters=given)
    assert outputs(cfn) == {"O": "]]><a>&amp;\r\n\ufffd\ufffd😀"}
    assert "<\ufffd>" in refusal(cfn.describe_stacks, StackName="<\x01>")


def test_a_change_of_outputs_alone_is_a_change(cfn):
    cfn.create_stack(**NEW)
    cfn.update_stack(**APP, TemplateBody=TEMPLATE + "  More: {Value: é}\n")
    assert outputs(cfn)["More"] == "é"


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
        (NEW | {"Tags": [{"Key": "a", "Value": "b"}] * 2}, 'tag "a" is given more than once'),
        (NEW | {"Tags": [{"Key": str(n), "Value": "b"} for n in range(51)]}, "at most 50"),
        (NEW | {"Parameters": size(1) + size(2)}, "more than once"),
        (NEW | {"RoleARN": "arn:aws:iam::123456789012:role/r"}, "provider's own credentials"),
        (NEW | {"TimeoutInMinutes": 5}, "cannot honour TimeoutInMinutes"),
        (NEW | {"OnFailure": "DELETE"}, "not supported"),
        (NEW | {"OnFailure": "SHRUG"}, "must be one of"),
        (NEW | {"Parameters": size("big")}, 'Parameter "Size"'),
        (NEW | {"StackName": "a b"}, "starts with a letter"),
        (NEW | {"StackName": "a\0"}, "NUL"),
        (APP | {"TemplateBody": "Resources: {A: {Type: No::Such::Type}}"}, "No::Such::Type"),
        (APP | {"TemplateBody": "a" * 2**22}, "at most 4 MiB"),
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
