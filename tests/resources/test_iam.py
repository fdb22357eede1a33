"""IAM's types through the engine, on the simulator."""

from nodes.drivers.notional import grants_nothing
from nodes.drivers.simulator.driver import Simulator
from stacks import actions
from tests.resources.cases import aws, iam, only, settles_and_goes, template

READ = {"Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}]}


def with_role(*roles, document=READ):
    resources = {
        **{name: iam("Role", RoleName=name, AssumeRolePolicyDocument=READ) for name in "abc"},
        "Profile": iam("InstanceProfile", InstanceProfileName="a", Roles=[{"Ref": "a"}]),
        "Policy": iam(
            "Policy", PolicyName="p", PolicyDocument=document, Roles=[{"Ref": r} for r in roles]
        )
        | {"DependsOn": "Profile"},
        "Web": aws("Instance", ImageId="i", IamInstanceProfile={"Ref": "Profile"}),
    }
    return template(resources, {"Name": {"Ref": "a"}, "Arn": {"Fn::GetAtt": "Profile.Arn"}})


def holders(yard):
    return sorted(yard.things()[each["role"]]["name"] for each in yard.things("policy").values())


def test_a_role_and_a_profile_of_one_name_are_told_apart(yard):
    outputs = yard.deploy(with_role("a"))
    assert outputs["Name"] == "a"
    assert outputs["Arn"].endswith(":instance-profile/a")
    assert only(yard, "policy")[1]["role"] == only(yard, "instance_profile")[1]["role"]
    assert only(yard, "server")[1]["instance_profile"] == only(yard, "instance_profile")[0]
    settles_and_goes(yard, with_role("a"))


def test_a_policy_follows_its_list_of_roles_and_its_document(yard):
    for roles in ("ab", "abc", "cb", "b"):
        yard.deploy(with_role(*roles))
        assert holders(yard) == sorted(roles)
    assert yard.actions(with_role("b", document='{"Statement": []}')) == {"Policy": "update"}


def test_where_roles_grant_nothing_the_plan_says_so(yard, monkeypatch):
    start = Simulator.__init__

    def away_from_aws(self, *arguments):
        start(self, *arguments)
        self.handlers |= grants_nothing()

    monkeypatch.setattr(Simulator, "__init__", away_from_aws)
    assert "grants nothing" in str(yard.plan(with_role("a", "b")))
    assert yard.deploy(with_role("a", "b"))["Arn"] == "arn:aws:iam::000000000000:instance-profile/a"
    settles_and_goes(yard, with_role("a", "b"))


def with_key(**key):
    resources = {"User": iam("User"), "Key": iam("AccessKey", UserName={"Ref": "User"}, **key)}
    return template(resources, {"Secret": {"Fn::GetAtt": "Key.SecretAccessKey"}})


def test_an_access_keys_secret_is_masked_and_lasts_until_its_serial_changes(yard):
    secret = yard.deploy(with_key())["Secret"]
    assert len(secret) == 40
    assert only(yard, "access_key")[1]["user"] == only(yard, "user")[0]
    assert secret not in str(actions.outputs(yard.access, yard.stack(), reveal=False))
    assert secret not in str(yard.plan(with_key(Status="Inactive")))
    assert yard.deploy(with_key(Status="Inactive"))["Secret"] == secret
    assert yard.deploy(with_key(Serial=2))["Secret"] != secret
    settles_and_goes(yard, with_key(Serial=2))
