import pytest

from project.errors import Refused
from stacks import actions
from tests.fixtures.templates import (
    assert_records_match,
    attachment,
    attr,
    key_pair,
    names,
    outputs,
    ref,
    resource,
    server,
    two_tier,
    volume,
)
from tests.fixtures.yard import hot

BREAK_LAST = {"faults": [{"name": "last"}]}


def cfn_volume(zone="a", **policies):
    properties = {"AvailabilityZone": zone, "Size": 1}
    return {
        "Resources": {"Data": {"Type": "AWS::EC2::Volume", "Properties": properties, **policies}}
    }


def then_fail(template, after):
    if "Resources" in template:
        properties = {"ImageId": "x", "Tags": [{"Key": "Name", "Value": "last"}]}
        last = {"Type": "AWS::EC2::Instance", "Properties": properties, "DependsOn": after}
        return {"Resources": template["Resources"] | {"Last": last}}
    last = server("last", keys={"depends_on": after})
    return template | {"resources": template["resources"] | {"last": last}}


def test_an_update_leaves_just_what_the_new_template_wants(yard):
    before = yard.deploy(two_tier(1))
    data = yard.ids()["data"]
    after = yard.deploy(two_tier(2))
    assert names(yard.things("server")) == ["db", "new", "web"]
    assert (after["password"], yard.ids()["data"]) == (before["password"], data)
    assert [spec["server"] for spec in yard.things("attachment").values()] == [after["db"]]
    assert yard.actions(two_tier(2)) == {}
    assert_records_match(yard)


def test_the_old_one_stays_until_all_has_succeeded_and_a_rollback_takes_it_up_again(yard):
    before = yard.deploy(two_tier(1))
    yard.simulate(**BREAK_LAST)
    assert yard.attempt(then_fail(two_tier(2), ["door", "mount"])).status == "failed"
    assert names(yard.things("server")) == ["db", "db", "new", "old", "web", "web"]
    assert yard.run(actions.request_rollback(yard.stack())).error == ""
    assert (yard.stack().status, yard.outputs()) == ("UPDATE_ROLLBACK_COMPLETE", before)
    assert names(yard.things("server")) == ["db", "old", "web"]
    assert [spec["server"] for spec in yard.things("attachment").values()] == [before["db"]]
    assert [spec["size"] for spec in yard.things("volume").values()] == [2]
    assert_records_match(yard)


def test_a_rollback_brings_back_a_replaced_password(yard):
    def template(length):
        word = resource("OS::Heat::RandomString", {"length": length})
        return hot({"word": word}, outputs=outputs(word=attr("word", "value")))

    before = yard.deploy(template(8))
    yard.simulate(**BREAK_LAST)
    yard.attempt(then_fail(template(9), "word"), rollback=True)
    assert (yard.stack().status, yard.outputs()) == ("UPDATE_ROLLBACK_COMPLETE", before)


def test_a_unique_name_makes_the_old_one_go_first(yard):
    yard.deploy(hot({"key": key_pair("deploy", 0)}))
    (line,) = yard.plan(hot({"key": key_pair("deploy", 1)}))["changes"]
    assert line["notes"] == ["The old one goes first, as it has the key name deploy."]
    yard.deploy(hot({"other_key": key_pair("deploy", 1)}))
    assert_records_match(yard)
    assert set(yard.statuses()) == {"other_key"}


def test_a_fixed_address_takes_the_old_server_and_its_attachment_away_first(yard):
    def template(text):
        fixed = [{"network": "lan", "fixed_ip": "10.0.0.5"}]
        db = server("db", user_data=text, networks=fixed)
        return hot({"db": db, "data": volume("data"), "mount": attachment("data", "db")})

    yard.deploy(template("1"))
    data = yard.ids()["data"]
    yard.deploy(template("2"))
    assert [(s["volume"], s["server"]) for s in yard.things("attachment").values()] == [
        (data, yard.ids()["db"])
    ]
    assert_records_match(yard)


def test_two_volumes_can_swap_servers(yard):
    def template(first, second):
        things = {name: server(name) for name in "ab"} | {name: volume(name) for name in "xy"}
        return hot(things | {"one": attachment(first, "a"), "two": attachment(second, "b")})

    yard.deploy(template("x", "y"))
    yard.deploy(template("y", "x"))
    ids = yard.ids()
    pairs = {(spec["volume"], spec["server"]) for spec in yard.things("attachment").values()}
    assert pairs == {(ids["y"], ids["a"]), (ids["x"], ids["b"])}


def test_a_retained_thing_in_the_way_stops_the_plan(yard):
    keep = {"deletion_policy": "Retain"}
    yard.deploy(hot({"key": key_pair("deploy", 0) | keep}))
    job = yard.attempt(hot({"key": key_pair("deploy", 1) | keep}))
    assert "stands in the way and is to be retained" in job.error


def test_losing_a_volume_needs_its_own_consent(yard):
    yard.deploy(cfn_volume("a"))
    before = yard.things()
    assert yard.plan(cfn_volume("b"))["data_loss"] == ["Data"]
    assert "destroys the data of Data" in yard.attempt(cfn_volume("b")).error
    with pytest.raises(Refused, match="destroys the data of Data"):
        yard.delete(allow_data_loss=False)
    assert (yard.things(), yard.stack().status) == (before, "CREATE_COMPLETE")
    yard.deploy(cfn_volume("b"), allow_data_loss=True)
    assert [spec["zone"] for spec in yard.things().values()] == ["b"]


def test_a_volume_cannot_shrink(yard):
    yard.deploy(hot({"data": volume("data", 5)}))
    assert (
        "cannot shrink"
        in yard.attempt(hot({"data": volume("data", 4)}), allow_data_loss=True).error
    )


def test_a_volume_cannot_shrink_below_the_size_that_its_snapshot_gave_it(yard):
    yard.deploy(hot({"data": volume("data", 5, keys={"deletion_policy": "Snapshot"})}), name="old")
    yard.delete("old")
    (snapshot,) = yard.things("snapshot")

    def copy(size):
        return hot({"data": volume("data", size, snapshot_id=snapshot)})

    yard.deploy(copy(None))
    assert "cannot shrink, and this one has 5 GiB" in yard.attempt(copy(4)).error
    yard.deploy(copy(6))


@pytest.mark.parametrize(("policy", "volumes", "snapshots"), [("Retain", 1, 0), ("Snapshot", 0, 1)])
@pytest.mark.parametrize(
    "occasion", ["delete", "replace", "rollback of a create", "rollback of a replace"]
)
def test_policies_hold(yard, policy, volumes, snapshots, occasion):
    policies = {"DeletionPolicy": policy, "UpdateReplacePolicy": policy}
    yard.simulate(**BREAK_LAST)
    if occasion != "rollback of a create":
        yard.deploy(cfn_volume("a", **policies))
    if occasion == "delete":
        assert yard.delete(allow_data_loss=False).status == "succeeded"
    elif occasion == "replace":
        yard.deploy(cfn_volume("b", **policies))
    else:
        yard.attempt(then_fail(cfn_volume("b", **policies), "Data"), rollback=True)
        assert yard.stack().status.endswith("ROLLBACK_COMPLETE")
    own = 1 if occasion.endswith("replace") else 0
    assert (len(yard.things("volume")), len(yard.things("snapshot"))) == (volumes + own, snapshots)
    assert [asset.owner for asset in yard.assets()].count("") == 1
    assert_records_match(yard)


def test_retain_except_on_create_lets_a_rollback_delete(yard):
    yard.simulate(**BREAK_LAST)
    yard.attempt(
        then_fail(cfn_volume(DeletionPolicy="RetainExceptOnCreate"), "Data"), rollback=True
    )
    assert (yard.stack().status, yard.things()) == ("ROLLBACK_COMPLETE", {})


def test_an_automatic_rollback_never_destroys_a_volume_of_an_earlier_job(yard):
    yard.simulate(**BREAK_LAST)
    template = then_fail(cfn_volume(), "Data")
    yard.attempt(template)
    yard.attempt(template, rollback=True)
    assert (yard.stack().status, len(yard.things("volume"))) == ("CREATE_FAILED", 1)
    assert "not rolled back" in yard.stack().reason


def test_an_external_thing_is_read_and_never_removed(yard):
    yard.deploy(hot({"data": volume("data", 3)}))
    data = yard.ids()["data"]
    outside = {"type": "OS::Cinder::Volume", "external_id": data}
    template = hot({"data": outside}, outputs=outputs(id=ref("data"), size=attr("data", "size")))
    assert {key: str(each) for key, each in yard.deploy(template).items()} == {
        "id": data,
        "size": "3",
    }
    assert yard.actions(template) == {}
    yard.delete(allow_data_loss=False)
    assert list(yard.things()) == [data]
