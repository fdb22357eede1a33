"""A stack's own tags, through each sort of job."""

from stacks import actions
from tests.fixtures.templates import attr, key_pair, resource, server, volume
from tests.fixtures.yard import hot


def tagged(yard, template, team, **more):
    return yard.request(template, **more).model_copy(update={"tags": {"team": team}})


def teams(yard):
    return sorted(each["tags"]["team"] for each in yard.things().values() if "tags" in each)


def test_they_follow_scaling_a_retry_and_a_return_into_nested_stacks(yard):
    sizes = {"min_size": 1, "max_size": 2, "resource": server("member")}
    group = resource("OS::Heat::AutoScalingGroup", sizes)
    template = hot({"inner": {"type": "inner.yaml"}, "group": group, "key": key_pair("key")})
    files = {"inner.yaml": hot({"data": volume("data")})}
    yard.run(tagged(yard, template, "web", files=files))
    yard.run(actions.request_repair(yard.stack()), sizes={"group": 2})
    assert teams(yard) == ["web"] * 3
    yard.simulate(faults=[{"call": "update", "kind": "volume", "effect": "refuse", "times": 1}])
    job = yard.run(tagged(yard, template, "db", files=files), rollback_on_failure=False)
    assert job.status == "failed"
    yard.run(actions.request_retry(yard.stack()))
    assert teams(yard) == ["db"] * 3
    assert yard.finish(actions.check_drift(yard.access, yard.stack())).result["drift"] == []
    yard.run(actions.request_return(yard.stack(), yard.stack().revisions.get(number=1)))
    assert teams(yard) == ["web"] * 3


def test_they_do_not_replace_what_reads_a_volumes_metadata(yard):
    reader = server("web", user_data=attr("data", "metadata"))
    template = hot({"data": volume("data", metadata={"a": "b"}), "web": reader})
    yard.run(tagged(yard, template, "web"))
    plan = yard.plan_of(tagged(yard, template, "db"))
    assert [each["action"] for each in plan["changes"]] == ["update", "update"]
