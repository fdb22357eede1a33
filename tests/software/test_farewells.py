"""DELETE actions around replacement, failure and crashes, on the simulator."""

import itertools
from collections import Counter

import pytest

from nodes.software.task import Outcome
from project.jobs.run import Failure
from stacks import actions
from stacks.software import Errand
from tests.fixtures.crashing import Saboteur
from tests.fixtures.templates import attr, cfn, instance, param, ref, resource, server
from tests.fixtures.yard import Yard, hot
from tests.software.pieces import config, deployment, software

ALL = ["CREATE", "UPDATE", "DELETE"]
FIXED = [{"network": "default", "fixed_ip": "10.0.0.9"}]


@pytest.fixture
def ran(monkeypatch):
    """Runs take a while, need their server, and fail if they are a `broken` DELETE action."""
    done = []

    async def perform(errand, asset, task, *_):
        action = task.inputs["deploy_action"]
        await errand.lifecycle.run.sleep(task.inputs.get("seconds", 0))
        if not await errand.lifecycle.watcher.look(asset):
            raise Failure("The server has gone.")
        done.append(f"{action} {errand.path}")
        if (task.text, action) == ("broken", "DELETE"):
            raise Failure("It is busy.")
        return Outcome(0, "", "", {})

    monkeypatch.setattr(Errand, "perform", perform)
    return done


def group(servers, seconds, **keys):
    given = {"config": ref("c"), "servers": servers, "actions": ["DELETE"]}
    given["input_values"] = {"seconds": seconds}
    return resource("OS::Heat::SoftwareDeploymentGroup", given, **keys)


def test_groups_that_stay_undo_their_work_in_order_before_a_member_goes(yard, ran):
    def template(count):
        servers = attr("fleet", "refs_map")
        fleet = {"count": count, "resource_def": server("m%index%")}
        return hot(
            {
                "fleet": resource("OS::Heat::ResourceGroup", fleet),
                "c": config("x"),
                "remove": group(servers, 0.1),
                "between": resource("OS::Heat::None", {}, depends_on="remove"),
                "stop": group(servers, 0.2, depends_on="between"),
            }
        )

    yard.deploy(template(2))
    yard.deploy(template(1))
    assert ran == ["DELETE stop/1", "DELETE remove/1"]


def test_a_nested_stack_undoes_its_work_before_its_replaced_server_goes(yard, ran):
    made = deployment("c", actions=ALL, seconds=0.1)
    made["properties"] |= {"server": param("server"), "config": param("config")}
    inner = hot({"d": made}, parameters={key: {"type": "string"} for key in ("server", "config")})
    for text, user_data in (("one", "#1"), ("two", "#1"), ("two", "#2")):
        resources = {
            "web": server("web", user_data=user_data),
            "c": config(text),
            "inner": resource("inner.yaml", {"server": ref("web"), "config": ref("c")}),
        }
        yard.deploy(hot(resources), files={"inner.yaml": inner})
    assert ran == [f"{each} inner/d" for each in ("CREATE", "UPDATE", "CREATE", "DELETE")]


def test_a_rollback_installs_again_what_was_undone_for_a_server_that_stayed(yard, ran):
    def template(user_data):
        return hot(
            {
                "web": server("web", networks=FIXED, user_data=user_data),
                **software("base", "broken", actions=["DELETE"]),
                **software("app", "x", actions=["CREATE", "DELETE"], keys={"depends_on": "base"}),
            }
        )

    yard.deploy(template("#1"))
    assert "busy" in yard.attempt(template("#2"), rollback=True).error
    assert ran == ["CREATE app", "DELETE app", "DELETE base", "CREATE app"]
    assert yard.actions(template("#1")) == {}


@pytest.mark.parametrize("rolling_back", [False, True])
def test_retain_except_on_create_is_undone_only_by_a_rollback(yard, ran, rolling_back):
    properties = {"config": {"Ref": "c"}, "server": {"Ref": "web"}, "actions": ALL}
    template = cfn(
        web=instance("web"),
        c={"Type": "OS::Heat::SoftwareConfig", "Properties": config("x")["properties"]},
        d={
            "Type": "OS::Heat::SoftwareDeployment",
            "Properties": properties,
            "DeletionPolicy": "RetainExceptOnCreate",
        },
        last=instance("last", DependsOn="d"),
    )
    yard.simulate(faults=[{"call": "create", "name": "last", "effect": "refuse"}])
    yard.attempt(template)
    assert (yard.roll_back() if rolling_back else yard.delete()).error == ""
    assert ran == (["CREATE d", "DELETE d"] if rolling_back else ["CREATE d"])


def test_a_rename_runs_nothing(yard, ran):
    def template(name):
        return hot({"web": server("web"), **software(name, "x", actions=ALL)})

    yard.deploy(template("old"))
    assert yard.run(yard.request(template("new")), renames=[("old", "new")]).error == ""
    assert yard.delete().error == ""
    assert ran == ["CREATE old", "DELETE new"]


@pytest.mark.slow
@pytest.mark.parametrize("place", [{}, {"networks": FIXED}])
@pytest.mark.parametrize("deleting", [False, True])
def test_each_action_runs_once_whenever_the_worker_dies(yard, monkeypatch, place, deleting):
    def template(user_data):
        return hot(
            {
                "web": server("web", user_data=user_data, **place),
                **software("base", "x", actions=ALL),
                **software("app", "x", actions=ALL, keys={"depends_on": "base"}),
            }
        )

    saboteur = Saboteur(monkeypatch)
    for moment in itertools.count():
        yard = Yard(f"run{moment}")
        yard.deploy(template("#1"))
        request = actions.request_delete(yard.stack()) if deleting else yard.request(template("#2"))
        struck = saboteur.turn(job := yard.submit(request), moment)
        assert yard.finish(job).error == "", moment
        ran = Counter(each.split()[0] for each in yard.events(job) if "stands in" in each)
        assert ran == dict.fromkeys(("app", "base"), 1 if deleting else 2), moment
        if not struck:
            break
    assert moment > 5
