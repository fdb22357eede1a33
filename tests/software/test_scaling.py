"""Scaling groups and their policies."""

import itertools

import pytest
import requests

from project.errors import Conflict, Refused
from project.jobs.models import Job
from stacks import actions, scaling
from tests.fixtures.crashing import Saboteur
from tests.fixtures.templates import attr, outputs, ref, resource, server, volume
from tests.fixtures.yard import Yard, hot
from tests.labs.processes import wait_until
from tests.labs.site import Site
from tests.software.pieces import software


def policy(adjustment, how="change_in_capacity", **more):
    given = {"adjustment_type": how, "scaling_adjustment": adjustment, **more}
    return resource("OS::Heat::ScalingPolicy", given | {"auto_scaling_group_id": ref("pool")})


def template(member=None, others=(), **bounds):
    given = {"resource": member or server(""), "min_size": 1, "max_size": 4, **bounds}
    resources = {
        "pool": resource("OS::Heat::AutoScalingGroup", given),
        "up": policy(2),
        "down": policy(-1, cooldown=0),
        **dict(others),
    }
    urls = {name: attr(name, "alarm_url") for name in ("up", "down")}
    return hot(resources, outputs=outputs(size=attr("pool", "current_size"), **urls))


def scale(yard, path, size=None):
    job = yard.run(scaling.request_scale(yard.stack(), path, size))
    assert job.error == ""
    assert yard.outputs()["size"] == len([each for each in yard.ids() if "pool/" in each])
    return yard.outputs()["size"]


def call(yard, name, body=b""):
    answer = scaling.signal(yard.outputs()[name].rpartition("/")[2], body)
    return "job" in answer and yard.finish(Job.objects.get(id=answer["job"]))


def test_a_size_lasts_until_the_template_asks_for_another(yard):
    assert yard.deploy(template(desired_capacity=2))["size"] == 2
    first = yard.ids()["pool/0"]
    assert [scale(yard, "up"), scale(yard, "down"), scale(yard, "up")] == [4, 3, 4]
    assert yard.actions(template(desired_capacity=2)) == {}
    assert yard.deploy(template(desired_capacity=2, max_size=3))["size"] == 3
    assert yard.deploy(template(desired_capacity=1))["size"] == 1
    assert list(yard.things()) == [first]
    assert yard.stack().revisions.count() == 3


def test_bounds_and_cooldown_hold(yard):
    yard.deploy(template(cooldown=600))
    for path, size, words in [
        ("pool", 5, "from 1 to 4"),
        ("down", None, "stays at 1"),
        ("pol", 2, 'mean "pool"'),
    ]:
        with pytest.raises(Refused, match=words):
            scale(yard, path, size)
    assert scale(yard, "pool", 3) == 3
    with pytest.raises(Conflict, match="cooling down"):
        call(yard, "up")
    assert scale(yard, "down") == 2  # It has a cooldown of its own.
    assert "between them" in yard.plan(template(desired_capacity=9))["diagnostics"][0]["message"]


@pytest.mark.parametrize(
    ("size", "percent", "step", "after"),
    [(10, 25, 0, 12), (2, 10, 0, 3), (2, -10, 0, 1), (10, -25, 0, 8), (10, 10, 3, 13)],
)
def test_percentages_round_as_in_heat(size, percent, step, after):
    given = policy(percent, "percent_change_in_capacity", min_adjustment_step=step)["properties"]
    assert scaling.Policy("", "", given).size_after(size) == after


def test_what_reads_the_group_follows_it(yard):
    addresses = attr("pool", "outputs_list", "first_address")
    yard.deploy(template(others={"web": server("web"), **software("balance", "x", to=addresses)}))
    assert "balance The simulator stands in for the run." in yard.events(call(yard, "up"))
    assert not call(yard, "up", b'{"current": "ok"}')
    assert yard.outputs()["size"] == 3


def test_a_url_destroys_no_data_replaces_nothing_and_undoes_a_failure(yard):
    yard.deploy(template(volume("data"), desired_capacity=2))
    assert "destroys the data" in call(yard, "down").error
    yard.simulate(faults=[{"call": "create", "times": 1}])
    assert call(yard, "up").status == "failed"
    assert (yard.stack().status, len(yard.things())) == ("UPDATE_ROLLBACK_COMPLETE", 2)

    refs = {"list_join": [",", attr("pool", "refs")]}
    fragile = template(others={"web": server("web", user_data=refs)})
    yard.deploy(fragile, allow_data_loss=True)
    assert "would replace web" in call(yard, "up").error
    assert yard.stack().status == "UPDATE_COMPLETE"


@pytest.mark.parametrize("bounds", [{"max_size": 2}, {"desired_capacity": 1}])
def test_a_rollback_keeps_the_members_that_scaling_added(yard, bounds):
    yard.deploy(template())
    scale(yard, "pool", 4)
    things = yard.things()
    yard.simulate(faults=[{"call": "create", "times": 1}])
    yard.attempt(template(others={"data": volume("data")}, **bounds), rollback=True)
    assert (yard.stack().status, yard.things()) == ("UPDATE_ROLLBACK_COMPLETE", things)
    assert scale(yard, "down") == 3


@pytest.mark.parametrize("name", ["up", "down"])
def test_a_scaling_is_undone_when_what_reads_the_group_fails(yard, name):
    reader = server("web", metadata={"all": {"list_join": [",", attr("pool", "refs")]}})
    yard.deploy(template(others={"web": reader}, desired_capacity=2))
    things = yard.things()
    yard.simulate(faults=[{"call": "update", "times": 1}])
    assert call(yard, name).status == "failed"
    assert (yard.outputs()["size"], yard.things()) == (2, things)


def test_a_retry_goes_on_to_the_size_that_was_asked_for(yard):
    yard.deploy(template())
    yard.simulate(faults=[{"call": "create", "times": 1}])
    assert yard.run(scaling.request_scale(yard.stack(), "pool", 4)).status == "failed"
    assert yard.run(actions.request_retry(yard.stack())).status == "succeeded"
    assert (yard.outputs()["size"], len(yard.things())) == (4, 4)


def test_a_nested_group_of_templates_keeps_its_size_through_a_rename(yard):
    def outer(name):
        shown = outputs(size=attr(name, "size"), up=attr(name, "up"))
        return hot({name: {"type": "group.yaml"}}, outputs=shown)

    files = {"group.yaml": template({"type": "one.yaml"}), "one.yaml": hot({"web": server("")})}
    yard.deploy(outer("old"), files=files)
    call(yard, "up")
    assert yard.deploy(outer("new"), files=files, renames=[("old", "new")])["size"] == 3
    call(yard, "up")
    assert (yard.outputs()["size"], len(yard.things())) == (4, 4)


def test_of_two_scalings_at_once_one_is_refused(yard):
    yard.deploy(template())
    first, second = (scaling.request_scale(yard.stack(), "up") for _ in range(2))
    yard.run(first)
    with pytest.raises(Conflict, match="changed meanwhile"):
        yard.run(second)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "size"), [("up", 4), ("down", 1)])
def test_a_scaling_counts_once_wherever_the_worker_dies(yard, monkeypatch, name, size):
    saboteur = Saboteur(monkeypatch)
    for moment in itertools.count():
        yard = Yard(f"run{moment}")
        yard.deploy(template(desired_capacity=2))
        job = yard.submit(scaling.request_scale(yard.stack(), name))
        if not saboteur.turn(job, moment):
            break
        assert yard.finish(job).status == "succeeded", moment
        [group] = scaling.groups_of(yard.stack())
        assert (group.size, yard.outputs()["size"], len(yard.things())) == (size,) * 3, moment
        assert group.scaled_at, moment
    assert moment > 3


@pytest.mark.slow
def test_the_url_the_api_and_the_command_scale_a_running_site(tmp_path):
    stack = "networks/default/stacks/app"

    def shown():
        return site.api("GET", f"{stack}?reveal=true").json()

    def comes_to(size):
        wait_until(lambda: shown()["status"].endswith("_COMPLETE"), "the job")
        return shown()["outputs"]["size"] == size

    with Site(tmp_path) as site:
        assert site.api("PUT", stack, {"provider": "simulator", "template": template()}).ok
        assert comes_to(1)
        urls = shown()["outputs"]
        assert requests.post(urls["down"], timeout=9).status_code == 409
        assert requests.post(f"{urls['up']}x", timeout=9).status_code == 404
        assert requests.post(urls["up"], timeout=9).ok
        assert comes_to(3)
        assert site.api("POST", f"{stack}/scale", {"resource": "pool", "size": 4}).ok
        assert comes_to(4)
        assert site.json("stack", "scale", "app", "down", "--yes")["scaling"][0]["size"] == 3
