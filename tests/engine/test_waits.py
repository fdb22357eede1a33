import json

import pytest

from project.errors import Refused
from project.jobs.turn import take_turn
from stacks import actions
from stacks.models import SignalHandle
from stacks.signals import inbox
from tests.fixtures.templates import attr, outputs, server, value, waiting
from tests.fixtures.yard import hot

CFN = {
    "Resources": {
        "handle": {"Type": "AWS::CloudFormation::WaitConditionHandle"},
        "wait": {
            "Type": "AWS::CloudFormation::WaitCondition",
            "Properties": {"Handle": {"Ref": "handle"}, "Timeout": "600", "Count": 2},
        },
    },
    "Outputs": {"data": {"Value": {"Fn::GetAtt": ["wait", "Data"]}}},
}
HOT = hot(waiting(600, 2), outputs=outputs(data=attr("wait", "data")))


def token_of(yard):
    return yard.stack().resources.get(path="handle").versions[-1]["drawn"]["token"].value


def signalled(yard, request, *bodies):
    yard.simulate(answer_signals=False)
    take_turn((job := yard.submit(request)).id)
    for body in bodies:
        assert yard.stack().in_progress
        inbox.receive(token_of(yard), json.dumps(body).encode() if body else b"")
        take_turn(job.id)
    return yard.finish(job)


def test_cloudformation_ignores_the_same_id_again(yard):
    bodies = [
        {"Status": "SUCCESS", "UniqueId": id_, "Data": data} for id_, data in ("a1", "a2", "b3")
    ]
    signalled(yard, yard.request(CFN), *bodies)
    assert json.loads(yard.outputs()["data"]) == {"a": "1", "b": "3"}


def test_heat_overwrites_the_same_id_and_numbers_a_signal_without_one(yard):
    signalled(yard, yard.request(HOT), {"id": "a", "data": "1"}, {"id": "a", "data": "2"}, None)
    assert json.loads(yard.outputs()["data"]) == {"a": "2", "2": None}


def test_a_failure_fails_the_wait_and_a_retry_waits_afresh(yard):
    job = signalled(yard, yard.request(HOT), {"status": "FAILURE", "reason": "no disk"})
    assert job.error == "wait: A node signalled FAILURE: no disk"
    assert signalled(yard, actions.request_retry(yard.stack()), None, None).status == "succeeded"


def test_a_wait_times_out(yard):
    assert (
        signalled(yard, yard.request(hot(waiting(1)))).error
        == "wait: Only 0 of 1 signals came in 1 s."
    )


def test_a_handle_goes_with_its_stack(yard):
    yard.deploy(HOT)
    token = token_of(yard)
    yard.delete()
    assert not SignalHandle.objects.exists()
    with pytest.raises(inbox.NoSuchHandle):
        inbox.receive(token, b"")


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"status": "MAYBE"}', b"\xff\xfe\xfd", b"[" * 60_000]
)
def test_a_malformed_signal_is_refused(body):
    with pytest.raises(Refused):
        inbox.parse(body)


@pytest.mark.parametrize("failing", ["sender", "db"])
def test_a_wait_ends_when_its_sender_will_never_start(yard, failing):
    resources = waiting(3600) | {
        "db": server("db"),
        "script": value(attr("handle", "curl_cli")),
        "sender": server("sender", user_data=attr("script", "value"), keys={"depends_on": "db"}),
    }
    yard.simulate(answer_signals=False, faults=[{"name": failing}])
    assert yard.attempt(hot(resources)).error.startswith(f"{failing}: ")
    assert (
        yard.stack().resources.get(path="wait").reason
        == f"Its signals cannot come, as {failing} failed."
    )


def test_a_wait_goes_on_beside_a_failure_that_does_not_concern_it(yard):
    resources = waiting(3600) | {
        "sender": server("sender", user_data=attr("handle", "curl_cli")),
        "bad": server("bad", keys={"depends_on": "sender"}),
    }
    yard.simulate(answer_signals=False, faults=[{"name": "bad"}])
    take_turn((job := yard.submit(yard.request(hot(resources)))).id)
    inbox.receive(token_of(yard), b"")
    assert (yard.finish(job).status, yard.statuses()["wait"]) == ("failed", "CREATE_COMPLETE")
