from stacks.cloudformation import caller, proposals
from tests.cloudformation.calling import APP, NEW, described, refusal, size
from tests.cloudformation.samples import TEMPLATE

ONCE = NEW | {"ClientRequestToken": "t"}


def test_a_call_with_a_token_is_done_once_for_each_stack(cfn):
    assert "Size" in refusal(cfn.create_stack, **ONCE, Parameters=size("big"))
    first = cfn.create_stack(**ONCE)["StackId"]
    assert cfn.create_stack(**ONCE)["StackId"] == first
    assert "TokenAlreadyExists" in refusal(cfn.update_stack, **ONCE)
    assert cfn.create_stack(**ONCE | {"StackName": "other"})["StackId"] != first
    cfn.delete_stack(**APP)
    assert cfn.create_stack(**ONCE)["StackId"] == described(cfn)["StackId"] != first


def test_a_retry_that_overtakes_its_first_call_is_told_to_try_again(cfn, yard, monkeypatch):
    work, answers = proposals.while_active, []
    monkeypatch.setattr("botocore.endpoint.Endpoint._needs_retry", lambda *_: False)

    def retry_meanwhile(job, seconds):
        monkeypatch.setattr(proposals, "while_active", work)
        answers.append(refusal(cfn.create_stack, **ONCE))
        return work(job, seconds)

    monkeypatch.setattr(proposals, "while_active", retry_meanwhile)
    assert cfn.create_stack(**ONCE)["StackId"] == cfn.create_stack(**ONCE)["StackId"]
    assert answers[0].startswith("Throttling")
    assert len(yard.things("volume")) == 1


def test_pages_neither_shift_nor_come_empty(cfn, yard, monkeypatch):
    for name in "abcde":
        cfn.create_stack(StackName=name, TemplateBody=TEMPLATE)
    events = cfn.describe_stack_events(StackName="a")["StackEvents"]
    monkeypatch.setattr(caller, "PAGE", 2)
    pages = cfn.get_paginator("describe_stack_events").paginate(StackName="a")
    assert pages.build_full_result()["StackEvents"] == events

    cfn.update_stack(StackName="a", UsePreviousTemplate=True, Parameters=size(2))
    (found,) = cfn.list_stacks(StackStatusFilter=["UPDATE_COMPLETE"])["StackSummaries"]
    assert found["StackName"] == "a"
    assert "NextToken" in refusal(cfn.list_stacks, NextToken="2")

    for page in cfn.get_paginator("describe_stacks").paginate():
        for stack in page["Stacks"]:
            cfn.delete_stack(StackName=stack["StackName"])
    assert not yard.network.stacks.live().exists()
