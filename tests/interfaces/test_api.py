import base64
import io
import json
import zipfile

import pytest
from django.contrib.auth.models import User

from project.jobs.models import Job
from project.networks import tokens
from project.networks.models import Role
from stacks import catalog
from tests.fixtures.templates import attr, outputs, param, value, volume
from tests.fixtures.yard import hot

STACK = "networks/test/stacks/app"
GREETING = hot(
    {"word": value(param("word"))},
    parameters={"word": {"type": "string"}, "password": {"type": "string", "default": "hunter2!"}},
    outputs=outputs(word=attr("word", "value"), password=param("password")),
)


@pytest.fixture
def caller(yard, client):
    def caller(role=Role.OPERATOR, network=None):
        user = User.objects.create(username=f"user{User.objects.count()}")
        (network or yard.network).members.create(user=user, role=role)
        headers = {"Authorization": f"Bearer {tokens.create(user)}"}

        def call(method, path, body=None):
            data = "" if body is None else json.dumps(body)
            return client.generic(
                method, f"/api/v1/{path}", data, "application/json", headers=headers
            )

        return call

    return caller


@pytest.fixture
def call(caller):
    return caller()


@pytest.fixture
def run(yard, call):
    def run(method, path, body=None):
        answer = call(method, path, body)
        assert answer.status_code == 200, answer.content
        job = yard.finish(Job.objects.get(id=answer.json()["job"]["id"]))
        return call("GET", f"jobs/{job.id}?wait=5").json()

    return run


def test_a_stack_is_deployed_shown_and_deleted(call, run):
    body = {"provider": "simulator", "template": json.dumps(GREETING), "parameters": {"word": "hi"}}
    assert run("PUT", STACK, body)["status"] == "succeeded"
    shown = call("GET", STACK).json()
    assert (shown["status"], shown["outputs"]) == (
        "CREATE_COMPLETE",
        {"word": "hi", "password": "******"},
    )
    assert call("GET", f"{STACK}?reveal=true").json()["outputs"]["password"] == "hunter2!"
    assert [each["name"] for each in call("GET", "networks/test/stacks").json()["items"]] == ["app"]
    assert call("GET", f"{STACK}/events").json()["items"][-1]["status"] == "CREATE_COMPLETE"
    assert run("DELETE", STACK)["status"] == "succeeded"
    assert call("GET", STACK).status_code == 404


def test_files_and_an_environment_travel_with_the_template(call, run):
    child = hot(outputs=outputs(text={"get_file": "motd"}))
    body = {
        "template": hot({"c": {"type": "My::Child"}}, outputs=outputs(text=attr("c", "text"))),
        "environment": "resource_registry: {My::Child: lib/child.yaml}",
        "files": {"lib/child.yaml": json.dumps(child), "lib/motd": "héllo"},
    }
    assert run("PUT", STACK, body)["error"] == ""
    assert call("GET", STACK).json()["outputs"] == {"text": "héllo"}


def test_a_plan_is_read_and_then_deployed(run):
    planned = run("POST", f"{STACK}/plan", {"template": hot({"data": volume("data")})})
    assert [each["action"] for each in planned["plan"]["changes"]] == ["create"]
    assert run("POST", f"jobs/{planned['id']}/deploy")["status"] == "succeeded"


def test_a_template_sent_as_an_object_has_lines(call):
    template = hot({"data": volume("data", keys={"depends_on": "nothing"})})
    [found] = call("PUT", STACK, {"template": template}).json()["diagnostics"]
    assert '"nothing"' in json.dumps(template, indent=2).splitlines()[found["line"] - 1]


def test_a_volume_goes_only_with_consent(call, run):
    run("PUT", STACK, {"template": hot({"data": volume("data")})})
    assert (
        "destroys the data" in run("PUT", STACK, {"template": hot()})["diagnostics"][0]["message"]
    )
    assert call("DELETE", STACK).status_code == 400
    assert run("DELETE", f"{STACK}?allow_data_loss=true")["status"] == "succeeded"


def test_a_second_deploy_is_told_and_the_first_can_be_cancelled(call, run):
    job = call("PUT", STACK, {"template": hot()}).json()["job"]
    assert call("GET", f"jobs/{job['id']}?wait=0.05").json()["status"] == "queued"
    assert call("PUT", STACK, {"template": hot()}).status_code == 409
    assert run("POST", f"jobs/{job['id']}/cancel")["status"] == "cancelled"


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        (STACK, {"template": "a: ["}, 422, ":1:"),
        (STACK, {"template": GREETING}, 422, '"word"'),
        (STACK, {"template": hot(), "files": {"../x": ""}}, 422, "../x"),
        (STACK, {"template": hot(), "paramters": {}}, 422, "paramters"),
        (STACK, {}, 422, "template"),
        (STACK, {"template": hot(), "provider": "simulater"}, 400, 'Did you mean "simulator"?'),
        ("networks/test/stacks/9 lives", {"template": hot()}, 400, "starts with a letter"),
    ],
)
def test_bad_input_is_told_why_and_leaves_nothing(yard, call, path, body, status, words):
    answer = call("PUT", path, body)
    assert answer.status_code == status
    assert words in answer.json()["error"]
    assert not yard.network.stacks.exists()


def test_a_csar_is_deployed_from_an_archive(yard, run, call):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in catalog.bundle("three-tier-tosca").files.items():
            archive.writestr(name, content)
    body = {"archive": base64.b64encode(buffer.getvalue()).decode()}
    assert run("PUT", STACK, body)["status"] == "succeeded"
    assert yard.statuses()["app_create_deploy"] == "CREATE_COMPLETE"
    assert "either" in call("PUT", STACK, body | {"template": hot()}).json()["error"]
