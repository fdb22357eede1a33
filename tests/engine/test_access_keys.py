"""An access key that a stack makes on containers, used at the signal listener."""

import base64

import pytest

from project.jobs.turn import take_turn
from stacks import actions
from tests.fixtures.listener import call_listener
from tests.fixtures.templates import cfn


def template(status="Active", **more):
    key = {"UserName": {"Ref": "User"}, "Status": status}
    outputs = {
        "Id": {"Value": {"Ref": "Key"}},
        "Secret": {"Value": {"Fn::GetAtt": "Key.SecretAccessKey"}},
    }
    resources = cfn(
        User={"Type": "AWS::IAM::User"},
        Key={"Type": "AWS::IAM::AccessKey", "Properties": key},
        Handle={"Type": "AWS::CloudFormation::WaitConditionHandle"},
        **more,
    )
    return resources | {"Outputs": outputs}


def ask(key, method, path, body=b""):
    pair = base64.b64encode(f"{key['Id']}:{key['Secret']}".encode())
    return call_listener(method, path, body, {b"authorization": b"Basic " + pair})


@pytest.fixture
def local(yard):
    """These kinds need no container engine."""
    yard.provider = yard.network.providers.create(name="local", driver="containers")
    return yard


def test_it_reads_and_signals_its_own_stack_alone(local):
    key, other = local.deploy(template()), local.deploy(template(), name="other")
    assert actions.outputs(local.access, local.stack())["Secret"] == "******"
    wait = {
        "Type": "AWS::CloudFormation::WaitCondition",
        "Properties": {"Handle": {"Ref": "Handle"}},
    }
    take_turn((job := local.submit(local.request(template(Wait=wait)))).id)
    assert ask(other, "POST", "/stack/Handle")[0] == 200
    take_turn(job.id)
    status, seen = ask(key, "GET", "/stack")
    assert (status, seen["name"], seen["status"]) == (200, "app", "UPDATE_IN_PROGRESS")
    assert ask(key, "POST", "/stack/User")[0] == 404
    assert ask(key, "POST", "/stack/Handle", b'{"Status": "SUCCESS"}')[0] == 200
    assert local.finish(job).status == "succeeded"


def test_a_wrong_an_inactive_and_a_deleted_key_are_refused(local):
    key = local.deploy(template())
    assert ask(key | {"Secret": "guess"}, "GET", "/stack")[0] == 401
    assert local.deploy(template("Inactive")) == key
    assert ask(key, "GET", "/stack")[0] == 401
    local.deploy(template())
    local.finish(actions.check_drift(local.access, local.stack()))
    assert ask(key, "GET", "/stack")[0] == 200
    local.delete()
    assert ask(key, "GET", "/stack")[0] == 401
