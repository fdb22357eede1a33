"""Nothing goes that a policy, a protection or the plan that was shown said would stay."""

import pytest

from project.errors import Refused
from project.jobs.ledger import Ledger
from stacks import actions
from tests.fixtures.templates import (
    PUBLIC_KEYS,
    cfn,
    instance,
    names,
    resource,
    server,
    value,
    volume,
)
from tests.fixtures.yard import hot

RETAIN = {"deletion_policy": "Retain"}


def test_a_volume_whose_snapshot_failed_survives_the_automatic_rollback(yard):
    yard.deploy(hot({"data": volume("data", keys={"deletion_policy": "Snapshot"}), "v": value(1)}))
    yard.simulate(faults=[{"call": "create", "kind": "snapshot"}])
    job = yard.attempt(hot({"v": value(1)}), rollback=True)
    assert yard.things("volume") or yard.things("snapshot"), yard.events(job)


@pytest.mark.parametrize("effect", ["refuse", "break"])
def test_rollback_of_a_failed_replacement_keeps_the_old_server(yard, effect):
    yard.deploy(hot({"db": server("db")}))
    before = yard.ids()["db"]
    yard.simulate(faults=[{"kind": "server", "effect": effect, "times": 1}])
    job = yard.attempt(hot({"db": server("db", image="other")}), rollback=True)
    assert yard.ids()["db"] == before, yard.events(job)


def test_rollback_of_a_failed_replacement_keeps_the_old_volume(yard):
    def disk(encrypted):
        properties = {"Size": 1, "AvailabilityZone": "a", "Encrypted": encrypted}
        return cfn(Data={"Type": "AWS::EC2::Volume", "Properties": properties})

    yard.deploy(disk(False))
    yard.simulate(faults=[{"kind": "volume", "times": 1}])
    assert yard.attempt(disk(True), allow_data_loss=True).status == "failed"
    plan = yard.plan_of(actions.request_rollback(yard.stack()))
    assert plan["data_loss"] == [], plan["changes"]


@pytest.mark.parametrize("shape", ["nested", "group", "cfn"])
def test_retain_on_a_nested_stack_or_group_holds(yard, shape):
    files = {"inner.yaml": hot({"db": server("db")}), "inner.json": cfn(Db=instance("db"))}
    members = {"count": 1, "resource_def": server("db")}
    stack = {"Type": "AWS::CloudFormation::Stack", "Properties": {"TemplateURL": "inner.json"}}
    template = {
        "nested": hot({"inner": {"type": "inner.yaml", **RETAIN}}),
        "group": hot({"inner": resource("OS::Heat::ResourceGroup", members, **RETAIN)}),
        "cfn": cfn(Inner=stack | {"DeletionPolicy": "Retain"}),
    }[shape]
    yard.deploy(template, files=files)
    job = yard.delete(allow_data_loss=False)
    assert names(yard.things("server")) == ["db"], yard.events(job)


def test_a_delete_is_refused_if_the_stack_changed_since_its_plan(yard):
    yard.deploy(hot({"db": server("db", keys=RETAIN)}))
    planned = yard.finish(actions.plan(yard.access, actions.request_delete(yard.stack())))
    assert [c["action"] for c in planned.result["plan"]["changes"]] == ["retain"]
    yard.deploy(hot({"db": server("db"), "new": server("new")}))
    with pytest.raises(Refused):
        yard.finish(actions.deploy_plan(yard.access, planned))


def test_a_delete_behind_a_deploy_destroys_no_volume_without_consent(yard, monkeypatch):
    yard.deploy(hot({"data": volume("data", keys=RETAIN)}))
    job = yard.submit(yard.request(hot({"data": volume("data")})))
    commit, deletes = Ledger.commit, []

    def deleting(self, **changes):
        commit(self, **changes)
        if not deletes:
            deletes.append(yard.submit(actions.request_delete(yard.stack())))  # No consent.

    monkeypatch.setattr(Ledger, "commit", deleting)
    yard.finish(job)
    yard.finish(deletes[0])
    assert yard.things("volume"), yard.events(deletes[0])


def test_retry_of_a_delete_still_leaves_what_was_named(yard):
    yard.deploy(hot({"db": server("db"), "web": server("web", keys={"depends_on": "db"})}))
    yard.simulate(faults=[{"call": "delete", "name": "web", "times": 1}])
    assert yard.delete(leave=["db"]).status == "failed"
    yard.run(actions.request_retry(yard.stack()))
    assert names(yard.things()) == ["db"]


def test_retain_except_on_create_holds_when_its_removal_is_rolled_back(yard):
    db = instance("db", DeletionPolicy="RetainExceptOnCreate")
    yard.deploy(cfn(Db=db, Web=instance("web", DependsOn="Db"), Other=instance("other")))
    yard.simulate(faults=[{"call": "delete", "name": "web", "times": 1}])
    assert yard.actions(cfn(Other=instance("other")))["Db"] == "retain"
    job = yard.attempt(cfn(Other=instance("other")), rollback=True)
    assert "db" in names(yard.things()), yard.events(job)


def test_a_retain_that_a_failed_update_added_holds(yard):
    yard.deploy(hot({"db": server("db")}))
    yard.simulate(faults=[{"call": "update"}])
    yard.attempt(hot({"db": server("db", flavor="m1.small", keys=RETAIN)}))
    yard.delete()
    assert yard.things()


def test_a_protected_stack_is_not_emptied_by_a_rollback(yard):
    yard.simulate(faults=[{"name": "bad"}])
    yard.attempt(hot({"db": server("db"), "bad": server("bad")}))
    actions.protect(yard.access, yard.stack(), True)
    with pytest.raises(Refused):
        yard.roll_back()


def test_a_replaced_key_with_deletion_policy_retain_can_be_rolled_back(yard):
    def key(which):
        properties = {"KeyName": "k", "PublicKeyMaterial": PUBLIC_KEYS[which]}
        return {"Type": "AWS::EC2::KeyPair", "Properties": properties, "DeletionPolicy": "Retain"}

    yard.deploy(cfn(Key=key(0)))
    yard.simulate(faults=[{"name": "bad"}])
    yard.attempt(cfn(Key=key(1), Bad=instance("bad", DependsOn="Key")))
    back = yard.roll_back()
    assert back.status == "succeeded", back.error


def test_a_replaced_volume_whose_snapshot_broke_survives_the_automatic_rollback(yard):
    keys = {"deletion_policy": "Snapshot"}
    yard.deploy(hot({"data": volume("data", keys=keys, availability_zone="a")}))
    old = yard.ids()["data"]
    yard.simulate(faults=[{"call": "create", "kind": "snapshot", "effect": "break"}])
    yard.attempt(hot({"data": volume("data", keys=keys, availability_zone="b")}), rollback=True)
    good = yard.provider.connect().cloud.things.filter(kind="snapshot", failure="")
    assert old in yard.things() or good.exists()


def test_a_return_to_the_revision_before_a_failed_replacement_keeps_the_server(yard):
    yard.deploy(hot({"db": server("db")}))
    before = yard.ids()["db"]
    yard.simulate(faults=[{"kind": "server", "times": 1}])
    yard.attempt(hot({"db": server("db", user_data="new")}))
    yard.deploy(hot({"db": server("db")}))
    assert yard.ids()["db"] == before


@pytest.mark.parametrize(("device", "at_stake"), [("/dev/xvda", []), ("/dev/sdf", ["Db"])])
def test_a_data_disk_inside_a_server_is_a_volume_too(yard, device, at_stake):
    db = instance("db")
    db["Properties"]["BlockDeviceMappings"] = [{"DeviceName": device, "Ebs": {"VolumeSize": 9}}]
    yard.deploy(cfn(Db=db))
    assert yard.plan_of(actions.request_delete(yard.stack()))["data_loss"] == at_stake
