from datetime import timedelta
from unittest.mock import Mock

from botocore import auth
from django.db import OperationalError
from django.test import Client
from django.utils import timezone

from project.networks.models import Role
from stacks import actions
from stacks.cloudformation import keys, signature
from tests.cloudformation.calling import APP, NEW, described, refusal, size
from tests.cloudformation.samples import SECRET, TEMPLATE
from tests.fixtures.yard import Yard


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
        *((viewer.cancel_update_stack, APP), (viewer.rollback_stack, APP)),
        (viewer.continue_update_rollback, APP),
        *((viewer.describe_change_set, more), (viewer.get_template, more)),
        (cfn.update_termination_protection, lift),
    ]:
        assert refusal(call, **given).startswith("AccessDenied")
    assert "protected" in refusal(cfn.delete_stack, **APP)
    assert cfn.get_template(**APP)["TemplateBody"] == TEMPLATE
    assert viewer.get_template(**APP)["TemplateBody"] == TEMPLATE.replace(SECRET, "******")

    actions.protect(yard.access, yard.stack(), False)
    cfn.update_termination_protection(**lift)  # It changes nothing, so needs no admin.
    assert "AccessDenied" in refusal(viewer.update_termination_protection, **lift)
    yard.network.members.filter(user=viewer.key.user).update(role=Role.OPERATOR)
    viewer.delete_stack(**APP)
    assert yard.stack().status == "DELETE_COMPLETE"


def test_a_key_sees_one_provider(cfn, connect, yard):
    arn = cfn.create_stack(**NEW)["StackId"]
    provider = yard.network.providers.create(name="other", driver="simulator")
    other = connect("otto", provider=provider)
    assert other.describe_stacks()["Stacks"] == []
    assert "does not exist" in refusal(other.get_template, StackName=arn)
    assert "at another provider" in refusal(other.create_stack, **NEW)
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


def test_an_inactive_users_key_is_refused(cfn):
    cfn.key.user.is_active = False
    cfn.key.user.save()
    assert refusal(cfn.list_stacks).startswith("InvalidClientTokenId")


def test_a_client_may_sign_headers_that_boto3_does_not(cfn, monkeypatch):
    boto3s = auth.SIGNED_HEADERS_BLACKLIST

    def leave_unsigned(names):
        return lambda **_: monkeypatch.setattr(auth, "SIGNED_HEADERS_BLACKLIST", names)

    cfn.meta.events.register("before-sign", leave_unsigned([]))
    cfn.meta.events.register_first("before-send", leave_unsigned(boto3s))
    assert cfn.list_stacks()["StackSummaries"] == []


def test_a_key_sees_nothing_of_another_network(cfn):
    other = Yard("other")
    other.deploy(TEMPLATE)
    arn = other.outputs()["Id"]
    assert cfn.list_stacks()["StackSummaries"] == cfn.list_exports()["Exports"] == []
    assert "does not exist" in refusal(cfn.describe_stacks, StackName=arn)
    cfn.delete_stack(StackName=arn)
    assert other.stack().status == "CREATE_COMPLETE"


HIDING = """\
Parameters:
  Word: {Type: String, NoEcho: true, AllowedPattern: "[a-z0-9-]+"}
  Words: {Type: CommaDelimitedList, NoEcho: true, Default: "a,%s"}
Resources:
  Group:
    Type: AWS::EC2::SecurityGroup
    Properties: {GroupName: !Ref Word, GroupDescription: !Select [1, !Ref Words]}
Outputs:
  Group: {Value: !Ref Group}
  Link: {Value: !Sub "db://u:${Word}@h"}
  Wrong: {Value: !FindInMap [Map, !Ref Word, b]}
Mappings: {Map: {a: {b: c}}}
"""


def test_no_answer_holds_a_hidden_value(cfn, connect):
    def new(word, template):
        given = [{"ParameterKey": "Word", "ParameterValue": word}]
        return APP | {"TemplateBody": template % SECRET, "Parameters": given}

    sound, viewer = HIDING.replace("!Ref Word, b", "a, b"), connect("vera", Role.VIEWER)
    answers = [
        refusal(cfn.create_stack, **new(f"{SECRET}!", sound)),
        refusal(cfn.create_stack, **new(SECRET, HIDING)),
    ]
    cfn.create_stack(**new(SECRET, sound))
    for name, template in {"sound": sound, "wrong": HIDING}.items():
        cfn.create_change_set(**new(f"{SECRET}-2", template), ChangeSetName=name)
        answers.append(cfn.describe_change_set(**APP, ChangeSetName=name))
    for call in (
        *(viewer.describe_stacks, viewer.describe_stack_events, viewer.describe_stack_resources),
        *(viewer.list_stack_resources, viewer.list_change_sets),
        *(viewer.get_template, viewer.get_template_summary),
    ):
        answers.append(call(**APP))
    assert described(cfn)["StackStatus"] == "CREATE_COMPLETE"
    assert [each for each in answers if SECRET in str(each)] == []


def test_a_database_that_is_away_is_an_error_that_clients_retry(cfn, monkeypatch):
    def away(_):
        raise OperationalError("no route to db.internal")

    monkeypatch.setattr(signature, "signer_of", away)
    monkeypatch.setattr("botocore.endpoint.time.sleep", waits := Mock())
    assert refusal(cfn.list_stacks).startswith("ServiceUnavailable: Stackyard cannot use its data")
    assert waits.called
