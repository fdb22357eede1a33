"""The page, the API and the command for states, on the simulator."""

import json

import pytest
from django.core.management import call_command

from nodes.groups.actions import set_settings
from nodes.states import runs
from project.jobs import control
from project.jobs.models import Job
from project.networks import tokens
from project.networks.models import Role
from tests.fixtures.templates import volume
from tests.fixtures.yard import hot
from tests.pages.visitor import Visitor, file

DISK = "data: {cloud.volume_present: [provider: simulator, size: {{ pillar.get('size', 2) }}]}"


@pytest.fixture
def operator(yard):
    return Visitor(yard, "operator", Role.OPERATOR)


@pytest.fixture
def call(operator):
    headers = {"Authorization": f"Bearer {tokens.create(operator.user)}"}

    def call(method, path, body=None):
        url = f"/api/v1/networks/test/states{path}"
        return operator.client.generic(method, url, json.dumps(body), headers=headers)

    return call


@pytest.fixture
def command(yard, tmp_path, capsys):
    def command(text, *more):
        (path := tmp_path / "a.sls").write_text(text)
        try:
            call_command("state", "apply", str(path), "--network=test", *more)
        except SystemExit as ended:
            return ended.code, capsys.readouterr().out
        return 0, capsys.readouterr().out

    return command


def sizes(yard):
    return [each.wanted["size"] for each in yard.provider.assets.filter(kind="volume")]


def preview(visitor, text):
    visitor.post("states/", {"text": text})
    return visitor.settle()


def apply(visitor, **fields):
    return visitor.post(f"{visitor.url}apply/", fields) + visitor.settle()


def test_the_command_tests_applies_and_then_changes_nothing(command):
    seen = [command(DISK, "--json", *more) for more in (["--test"], [], [])]
    results = [(status, json.loads(printed)["data"]) for status, printed in seen]
    assert [(status, each["result"], bool(each["changes"])) for status, each in results] == [
        (0, None, True),
        (0, True, True),
        (0, True, False),
    ]
    assert set(results[0][1]) == {"name", "result", "changes", "comment"}


def test_the_command_exits_with_1_for_a_failure_and_for_a_refusal(command):
    status, printed = command("data: {cloud.volume_attached: [server_name: web]}", "--test")
    assert (status, printed.splitlines()[-1]) == (1, "1 failed")
    status, printed = command("a:\n cloud.present:\n - provider: x\n - imag: y", "--json")
    [fault] = json.loads(printed)["diagnostics"]
    assert (status, fault["line"]) == (1, 4)
    assert 'Did you mean "image"?' in fault["message"]


def test_what_is_applied_is_what_was_previewed(yard, operator):
    operator.post("states/", {"file": file("disk.sls", DISK)})
    assert "1 will change" in operator.settle()
    assert sizes(yard) == []
    set_settings(yard.access, yard.network, {"size": 9})
    assert "1 changed" in apply(operator)
    assert sizes(yard) == [2]
    assert "Only a preview" in apply(operator)
    assert "Preview: Apply disk.sls" in operator.get("states/")


def test_a_cancelled_preview_cannot_be_applied(yard, operator):
    operator.post("states/", {"text": DISK})
    control.cancel(yard.access, Job.objects.get(kind="states"))
    operator.settle()
    assert "Only a preview" in apply(operator)


def test_destroying_needs_the_typed_name(yard, operator):
    yard.finish(runs.run_file(yard.access, "a", DISK.encode(), test=False))
    assert "Type data to confirm" in preview(operator, "data: cloud.volume_absent")
    assert "must be confirmed" in apply(operator, confirm="yes")
    assert sizes(yard) == [2]
    apply(operator, confirm="data")
    assert sizes(yard) == []


def test_a_refused_text_stays_in_the_form(operator):
    assert "pasted.sls:1:" in operator.post("states/", {"text": "a: b.c"})
    assert "a: b.c" in operator.text
    assert "one of the two" in operator.post(data={"text": DISK, "file": file("a.sls", DISK)})


def test_a_secret_shows_nowhere(yard, operator, command):
    set_settings(yard.access, yard.network, {"password": "hunter2000"})
    named = "{{ pillar.password }}: {cloud.volume_absent: [name: data]}"
    shown = [
        preview(operator, named),
        operator.post("states/", {"text": "{{ pillar.password }}: 1"}),
    ]
    for text in (*shown, command(named)[1], command(named, "--json")[1]):
        assert "******" in text
        assert "hunter2000" not in text


def test_a_stacks_volume_has_no_buttons(yard, operator):
    yard.deploy(hot({"disk": volume("disk")}))
    assert "Delete…" not in operator.get("volumes/")
    asset = yard.provider.assets.get(kind="volume")
    assert "is a stack's" in operator.post(f"volumes/{asset.id}/delete/")


def test_the_api_previews_and_applies(yard, call):
    def results(answer):
        job = yard.finish(Job.objects.get(id=answer.json()["job"]["id"]))
        return job.id, call("GET", f"/{job.id}").json()["results"]

    preview_id, found = results(call("POST", "", {"content": DISK, "test": True}))
    assert (found["data"]["result"], sizes(yard)) == (None, [])
    _, found = results(call("POST", f"/{preview_id}/apply", {}))
    assert (found["data"]["result"], sizes(yard)) == (True, [2])
    assert len(call("GET", "").json()["items"]) == 2
    assert call("POST", "", {"content": "a: b.c"}).json()["diagnostics"][0]["line"] == 1
    assert call("POST", "", {"content": DISK, "tset": True}).status_code == 422
