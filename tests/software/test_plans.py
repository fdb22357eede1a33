"""What runs when, on the simulator."""

import pytest

from tests.fixtures.templates import attr, outputs, ref, resource, server
from tests.fixtures.yard import hot
from tests.software.pieces import config, deployment, software


def runs(yard, job):
    assert job.status == "succeeded", job.error
    return [each.split()[0] for each in yard.events(job) if "stands in for the run" in each]


def faults(yard, template):
    return [(d["severity"], d["message"]) for d in yard.plan(template)["diagnostics"]]


def chain(text="one", word="a", **web):
    return hot(
        {
            "web": server("web", **web),
            **software("first", text, outputs=["port"], word=word),
            **software("reader", "two", port=attr("first", "port")),
            **software("bystander", "three", keys={"depends_on": "reader"}),
            **software("stop", "four", actions=["DELETE"], keys={"depends_on": "bystander"}),
            **software("remove", "five", actions=["DELETE"], keys={"depends_on": "stop"}),
        },
        outputs=outputs(port=attr("first", "port"), code=attr("first", "deploy_status_code")),
    )


def test_only_what_has_changed_runs_again(yard):
    assert runs(yard, yard.attempt(chain())) == ["first", "reader", "bystander"]
    assert yard.outputs() == {"port": "simulated", "code": 0}
    assert yard.actions(chain()) == {}
    assert runs(yard, yard.attempt(chain())) == []
    assert yard.actions(chain(word="b")) == {"first": "update", "reader": "update"}
    assert runs(yard, yard.attempt(chain(word="b"))) == ["first"]  # Its output is the same.
    assert runs(yard, yard.attempt(chain("other", word="b"))) == ["first"]
    assert runs(yard, yard.delete()) == ["remove", "stop"]


@pytest.mark.parametrize("fixed", [False, True])
def test_a_replaced_server_gets_its_software_and_the_old_one_its_farewell(yard, fixed):
    place = {"networks": [{"network": "default", "fixed_ip": "10.0.0.9"}]} if fixed else {}
    yard.deploy(chain(**place))
    created, stopped = ["first", "reader", "bystander"], ["remove", "stop"]
    job = yard.attempt(chain(user_data="#new", **place))
    assert runs(yard, job) == (stopped + created if fixed else created + stopped)
    assert runs(yard, yard.delete()) == stopped


def test_a_resource_that_is_left_or_retained_or_has_no_server_runs_no_farewell(yard):
    keys = {"deletion_policy": "Retain"}
    resources = {"web": server("web"), "db": server("db")}
    resources |= software("kept", "x", actions=["DELETE"], keys=keys)
    resources |= software("left", "x", actions=["DELETE"])
    resources |= software("orphan", "x", server="db", actions=["DELETE"])
    yard.deploy(hot(resources))
    yard.provider.connect().cloud.delete(yard.ids()["db"])
    assert runs(yard, yard.delete(leave=["left"])) == []


def test_farewells_come_before_the_way_in_goes(yard):
    inner = hot(
        {"c": config("x"), "d": deployment("c", actions=["DELETE"])},
        parameters={"server": {"type": "string"}},
    )
    inner["resources"]["d"]["properties"]["server"] = {"get_param": "server"}
    door = {"floating_ip": ref("address"), "server_id": ref("web")}
    resources = {
        "web": server("web"),
        "address": resource("OS::Nova::FloatingIP", {}),
        "door": resource("OS::Nova::FloatingIPAssociation", door),
        "inner": resource("inner.yaml", {"server": ref("web")}),
    }
    yard.deploy(hot(resources), files={"inner.yaml": inner})
    yard.simulate(least_delay=0.05)
    steps = {step.name.split()[1]: step for step in yard.delete().steps.order_by("-started_at")}
    assert steps["inner/d"].finished_at <= steps["door"].started_at


def test_an_input_can_make_a_new_deployment(yard):
    def template(version):
        inputs = [{"name": "version", "replace_on_change": True}]
        actions = ["CREATE", "DELETE"]
        made = {
            "c": config("x", inputs=inputs),
            "d": deployment("c", version=version, actions=actions),
        }
        return hot({"web": server("web"), **made})

    yard.deploy(template(1))
    assert yard.actions(template(2)) == {"d": "replace"}
    assert runs(yard, yard.attempt(template(2))) == ["d", "d"]


@pytest.mark.parametrize("sort", ["Software", "Structured"])
def test_a_group_runs_on_each_server_and_follows_them(yard, sort):
    def template(*names):
        given = {"config": ref("c"), "servers": {name: ref(name) for name in names}}
        given["actions"] = ["CREATE", "DELETE"]
        return hot(
            {name: server(name) for name in "abc"}
            | {"c": config("x", outputs=["o"]), "z": server("z")}
            | {"all": resource(f"OS::Heat::{sort}DeploymentGroup", given)},
            outputs=outputs(codes=attr("all", "deploy_status_codes"), o=attr("all", "o", "a")),
        )

    assert sorted(runs(yard, yard.attempt(template("a", "b")))) == ["all/a", "all/b"]
    assert yard.outputs() == {"codes": {"a": 0, "b": 0}, "o": "simulated"}
    assert runs(yard, yard.attempt(template("a", "z"))) == ["all/z", "all/b"]


def test_a_rolling_update_takes_a_batch_at_a_time_and_stops_at_a_failure(yard):
    def template(flavor):
        member = server("m%index%", flavor=flavor)
        policy = {"rolling_update": {"max_batch_size": 2}}
        given = {"count": 5, "resource_def": member}
        return hot({"g": resource("OS::Heat::ResourceGroup", given, update_policy=policy)})

    yard.deploy(template("m1.tiny"))
    yard.simulate(faults=[{"call": "update", "name": "m2"}])
    assert yard.attempt(template("m1.small")).status == "failed"
    resized = {each["name"] for each in yard.things().values() if each["flavor"] == "m1.small"}
    assert resized == {"m0", "m1", "m3"}


@pytest.mark.parametrize(
    ("made", "severity", "words"),
    [
        (config("x", "chef"), "unsupported", 'The group "chef" is not supported'),
        (config("x", "Heat::Ungrouped"), "unsupported", "It has no group"),
        (config("x", "ansible", options={"forks": 2}), "unsupported", 'option "forks"'),
        (config("x", outputs=["../a"]), "error", "An output's name"),
        (
            resource("OS::Heat::StructuredConfig", {"group": "script", "config": {}}),
            "error",
            "text",
        ),
    ],
)
def test_what_cannot_run_stops_the_first_plan(yard, made, severity, words):
    found = faults(yard, hot({"web": server("web"), "c": made, "d": deployment("c")}))
    assert [(each, words in message) for each, message in found] == [(severity, True)]


def test_a_misspelt_output_is_found_in_the_plan(yard):
    resources = software("a", "x", outputs=["port"]) | software("b", "x", p=attr("a", "prot"))
    ((severity, message),) = faults(yard, hot({"web": server("web"), **resources}))
    assert (severity, message.endswith('Did you mean "port"?')) == ("error", True)


def test_software_does_not_run_on_the_server_of_another_stack(yard):
    yard.deploy(hot({"web": server("web")}), name="other")
    made = {"c": config("x"), "d": deployment("c")}
    made["d"]["properties"]["server"] = yard.ids("other")["web"]
    assert "own servers" in faults(yard, hot(made))[0][1]


def test_a_group_is_read_by_a_name_that_is_a_number(yard):
    given = {"config": ref("c"), "servers": {0: ref("web")}}
    made = {"c": config("x"), "all": resource("OS::Heat::SoftwareDeploymentGroup", given)}
    read = outputs(code=attr("all", "deploy_status_codes", 0))
    assert yard.deploy(hot({"web": server("web"), **made}, outputs=read)) == {"code": 0}
