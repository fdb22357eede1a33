from tests.cloudformation.calling import APP, NEW, described, refusal
from tests.cloudformation.samples import TEMPLATE, WAITING

MORE = APP | {"TemplateBody": TEMPLATE.replace("Resources:\n", WAITING)}


def status(cfn):
    return described(cfn)["StackStatus"]


def refuse(yard, call):
    yard.simulate(faults=[{"call": call, "kind": "volume", "effect": "refuse"}])


def test_events_name_the_type_of_what_was_rolled_back(cfn, yard):
    refuse(yard, "create")
    cfn.create_stack(**NEW)
    events = cfn.describe_stack_events(**APP)["StackEvents"]
    types = {each["ResourceType"] for each in events if each["LogicalResourceId"] == "Disk"}
    assert (status(cfn), types) == ("ROLLBACK_COMPLETE", {"AWS::EC2::Volume"})


def test_a_cancelled_update_is_rolled_back(cfn, yard, real_waits):
    cfn.create_stack(**NEW)
    assert "CREATE_COMPLETE state" in refusal(cfn.cancel_update_stack, **APP)
    cfn.update_stack(**MORE)
    assert status(cfn) == "UPDATE_IN_PROGRESS"
    cfn.cancel_update_stack(**APP)
    assert (status(cfn), [*yard.statuses()]) == ("UPDATE_ROLLBACK_COMPLETE", ["Disk"])
    assert cfn.get_template(**APP)["TemplateBody"] == TEMPLATE


def test_an_update_that_only_cleans_up_is_not_cancelled(cfn, yard, real_waits):
    cfn.create_stack(**NEW)
    yard.simulate(least_delay=600, most_delay=600)
    no_disk = "Resources: {H: {Type: AWS::CloudFormation::WaitConditionHandle}}"
    cfn.update_stack(**APP, TemplateBody=no_disk)
    assert "already built" in refusal(cfn.cancel_update_stack, **APP)
    assert status(cfn) == "UPDATE_IN_PROGRESS"


def test_a_failed_update_is_rolled_back_on_request_and_that_can_be_continued(cfn, yard, real_waits):
    cfn.create_stack(**NEW)
    second = "  Second: {Type: AWS::EC2::Volume, DeletionPolicy: Delete, Properties: %s}\n"
    second %= '{Size: 1, AvailabilityZone: !Select [0, !GetAZs ""]}'
    template = TEMPLATE.replace("Resources:\n", f"{WAITING}    DependsOn: Second\n{second}")
    cfn.update_stack(**APP, TemplateBody=template, DisableRollback=True)
    cfn.signal_resource(**APP, LogicalResourceId="Ready", UniqueId="a", Status="FAILURE")
    yard.finish(yard.stack().jobs.first())
    assert (status(cfn), len(yard.things("volume"))) == ("UPDATE_FAILED", 2)

    refuse(yard, "delete")
    cfn.rollback_stack(**APP)
    assert status(cfn) == "UPDATE_ROLLBACK_FAILED"
    yard.simulate()
    cfn.continue_update_rollback(**APP)
    assert (status(cfn), len(yard.things("volume"))) == ("UPDATE_ROLLBACK_COMPLETE", 1)
