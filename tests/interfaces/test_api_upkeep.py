import pytest

from nodes.drivers.simulator.models import SimulatedThing
from project.networks.models import AuditRecord, Role
from tests.fixtures.templates import attr, param, resource, server, value, volume
from tests.fixtures.yard import hot
from tests.interfaces.calling import Caller

APP = "stacks/app"


@pytest.fixture
def api(yard):
    return Caller(yard, Role.OPERATOR)


def with_secret(word):
    secret = {"type": "string", "hidden": True, "default": "hunter2!"}
    resources = {"a": value(word), "b": value([attr("a", "value"), param("secret")])}
    return hot(resources, parameters={"secret": secret})


def changes(job):
    return {each["resource"]: each["action"] for each in job["plan"]["changes"]}


def test_templates_diffs_and_graphs_hold_no_secret(yard, api):
    yard.deploy(with_secret("first"))
    planned = api.run("POST", f"{APP}/plan", {"template": with_secret("second")})["id"]
    ahead, graph = (api("GET", f"/jobs/{planned}/{part}") for part in ("diff", "graph"))
    assert [(each["resource"], each["needs"]) for each in graph["resources"]] == [
        ("a", []),
        ("b", ["a"]),
    ]
    api.run("POST", f"/jobs/{planned}/deploy")
    first, behind = (
        api("GET", f"{APP}/template?revision=1"),
        api("GET", f"{APP}/revisions/1/diff/2"),
    )
    assert "first" in first["files"][first["entry"]]
    assert api("GET", f"{APP}/template")["revision"] == 2
    for diff in (ahead, behind):
        assert any(line.startswith("+") and "second" in line for line in diff["lines"])
    assert "hunter2" not in str([ahead, graph, first, behind])
    assert api("GET", f"{APP}/graph")["resources"][1]["needs"] == ["a"]


def test_only_an_operator_reads_a_template_unmasked_and_it_is_audited(yard, api):
    yard.deploy(with_secret("first"))
    api("POST", "catalog/site/versions", {"stack": "app"})
    viewer = Caller(yard, Role.VIEWER)
    for path in (f"{APP}/template", "catalog/site/versions/1"):
        assert "hunter2" not in str(viewer("GET", path))
        viewer("GET", f"{path}?reveal=true", status=403)
        assert "hunter2" in str(api("GET", f"{path}?reveal=true")["files"])
    assert AuditRecord.objects.filter(action="template.reveal").count() == 2


def test_a_failure_is_told_by_the_overview_the_timeline_and_the_log(yard, api):
    yard.simulate(faults=[{"kind": "server", "name": "db", "message": "No room"}])
    yard.attempt(hot({"db": server("db")}))
    concern, nodes = api("GET", "overview")["concerns"]
    assert (concern["kind"], nodes["kind"]) == ("failed-stacks", "broken-nodes")
    assert api.items(f"overview/{concern['kind']}") == concern["first"]
    assert "No room" in concern["first"][0]["reason"]
    assert "failed-jobs" in api("GET", "overview/nothing", status=404)
    [job], at = api.items("jobs?status=failed"), "/jobs/{id}".format_map
    assert api.items("jobs?status=running") == []
    steps = api("GET", f"{at(job)}/timeline")["steps"]
    assert [each["name"] for each in steps if each["first_cause"]] == ["db"]
    *earlier, last = api.items(f"{at(job)}/events")
    assert api.items(f"{at(job)}/events?since={earlier[-1]['id']}") == [last]
    assert "db CREATE_FAILED" in api.client.get(f"/api/v1{at(job)}/log").text
    assert changes(api.run("POST", f"{APP}/plan/retry")).keys() == {"db"}
    assert changes(api.run("POST", f"{APP}/plan/rollback")) == {"db": "delete"}
    assert len(api.items("jobs?routine=true")) > len(api.items("jobs"))
    Caller(yard, Role.VIEWER)("GET", "jobs?routine=true", status=403)
    assert api("GET", "workers")["alive"] is False


def test_a_change_is_planned_without_being_made(yard, api):
    member = {"min_size": 1, "max_size": 3, "resource": value("x")}
    pool = resource("OS::Heat::AutoScalingGroup", member)
    yard.deploy(hot({"pool": pool}))
    yard.deploy(hot({"pool": pool, "data": volume("data")}))
    before = yard.ids()
    scaled = api.run("POST", f"{APP}/plan/scale", {"resource": "pool", "size": 2})
    assert "create" in changes(scaled).values()
    assert changes(api.run("POST", f"{APP}/plan/revisions/1")) == {"data": "delete"}
    assert api.run("POST", f"{APP}/plan/delete")["plan"]["data_loss"]
    planned = api.run("POST", f"{APP}/plan/delete", {"leave": ["data"]})
    assert yard.ids() == before
    assert api.run("POST", f"/jobs/{planned['id']}/deploy")["status"] == "succeeded"
    assert len(yard.things("volume")) == 1


def test_a_stack_is_protected_checked_and_cancelled(yard, api):
    yard.deploy(hot({"web": server("web")}))
    api("PUT", f"{APP}/protection", {"protected": True})
    assert "protected" in api("DELETE", APP, status=400)
    assert "admin" in api("PUT", f"{APP}/protection", {"protected": False}, 403)
    SimulatedThing.objects.all().delete()
    api.run("POST", f"{APP}/drift")
    assert [each["status"] for each in api("GET", f"{APP}/drift")["findings"]] == ["DELETED"]
    schedule = f"{APP}/drift/schedule"
    assert api("PUT", schedule, {"every_seconds": 3600})["every_seconds"] == 3600
    assert "a minute" in api("PUT", schedule, {"every_seconds": 0}, 400)
    assert api("PUT", schedule, {"every_seconds": None})["next_at"] is None
    assert "Nothing" in api("POST", f"{APP}/cancel", status=400)
    api("PUT", APP, {"template": hot()})
    assert api.run("POST", f"{APP}/cancel")["status"] == "cancelled"


def test_a_template_is_checked_and_nothing_is_stored(yard, api):
    checked = api("POST", "templates/check", {"template": with_secret({"get_file": "motd"})})
    assert (checked["valid"], checked["missing"]) == (False, ["motd"])
    assert [(each["name"], each["secret"]) for each in checked["parameters"]] == [("secret", True)]
    assert "hunter2" not in str(checked)
    broken = api("POST", "templates/check", {"template": "a: ["})
    assert (broken["valid"], broken["diagnostics"][0]["severity"]) == (False, "error")
    assert "TOSCA" in api("POST", "templates/translate", {"template": hot()}, 422)
    assert not yard.network.bundles.exists()


def test_shipped_templates_pass_and_tosca_is_translated(api):
    bodies = {}
    for each in api.items("templates/shipped"):
        shipped = api("GET", f"templates/shipped/{each['name']}")
        body = bodies[each["dialect"]] = {"archive": shipped["archive"]}
        assert api("POST", "templates/check", body)["valid"], each["name"]
    planned = api.run("POST", f"{APP}/plan", bodies["tosca"])["id"]
    api.run("POST", f"/jobs/{planned}/deploy")
    for translated in (
        api("POST", "templates/translate", bodies["tosca"]),
        api("GET", f"/jobs/{planned}/translation"),
        api("GET", f"{APP}/translation"),
    ):
        assert "OS::Nova::Server" in translated["template"]


def test_a_plans_translation_has_the_parameters_that_it_keeps(api):
    host = {"num_cpus": {"get_input": "cpus"}, "mem_size": "1 GB", "disk_size": "10 GB"}
    node = {"type": "tosca.nodes.Compute", "capabilities": {"host": {"properties": host}}}
    inputs = {"cpus": {"type": "integer", "default": 1}}
    template = {
        "tosca_definitions_version": "tosca_simple_yaml_1_0",
        "topology_template": {"inputs": inputs, "node_templates": {"web": node}},
    }
    api.run("PUT", APP, {"template": template, "parameters": {"cpus": 8}})
    for keep in (True, False):
        planned = api.run("POST", f"{APP}/plan", {"template": template, "keep_parameters": keep})
        translated = api("GET", f"/jobs/{planned['id']}/translation")
        assert (translated == api("GET", f"{APP}/translation")) is keep
