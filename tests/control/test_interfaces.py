import json

import pytest
from django.core.management import call_command

from project.networks import tokens
from tests.control.acting import outsiders, statuses, succeed, taken_in


def test_a_machine_is_discovered_run_copied_and_destroyed_from_the_pages(yard, operator):
    (machine,) = outsiders(yard, "<b>old</b>")
    assert "Asking simulator" in operator.post("nodes/discover/simulator/")
    assert "<b>old</b> running" in operator.settle()
    assert "Stop… Make an image… Reboot… Forget Destroy…" in operator.post(
        "nodes/discover/simulator/take-in/", {"machine": machine}
    )
    page, node = operator.url, {"nodes": yard.network.nodes.get().id}
    operator.post("nodes/act/", node | {"action": "stop"})
    operator.settle()
    assert "Start Make an image…" in operator.get(page)

    assert "matches no node" in operator.post("nodes/act/", {"nodes": "no", "action": "start"})
    operator.post("nodes/act/", node | {"action": "image", "name": "golden"})
    operator.settle()
    assert "golden ready simulator <b>old</b>" in operator.get("nodes/images/")
    operator.get(f"nodes/images/{yard.provider.made_images.get().id}/remove/")
    assert 'Type "golden"' in operator.post(data={"confirm": "gold"})
    operator.post(data={"confirm": "golden"})

    doom = node | {"action": "destroy"}
    assert f"The server {machine} is destroyed" in operator.post("nodes/act/", doom)
    assert "Nothing was destroyed" in operator.post(data=doom | {"confirm": "old"})
    operator.post(data=doom | {"confirm": "<b>old</b>"})
    operator.settle()
    assert (yard.things(), statuses(yard)) == ({}, {})


def test_the_api_does_the_same(yard, operator, client):
    headers = {"Authorization": f"Bearer {tokens.create(operator.user)}"}

    def call(method, path, **body):
        url = f"/api/v1/networks/test/{path}"
        answer = client.generic(method, url, json.dumps(body), "application/json", headers=headers)
        if job := answer.json().get("job"):
            succeed(yard, yard.network.jobs.get(id=job["id"]))
        return answer.json()

    outsiders(yard, "a", "b", "c")
    call("POST", "providers/simulator/discovered")
    assert len(call("GET", "providers/simulator/discovered")["items"]) == 3
    call("POST", "providers/simulator/take-in", machines=["a", "b", "c"])
    call("POST", "actions/stop", references=["a", "b"], at_once=1)
    call("POST", "actions/start", references=["b"])
    call("POST", "actions/reboot", references=["b"])
    call("POST", "actions/forget", references=["c"])
    assert statuses(yard) == {"a": "stopped", "b": "running"}
    call("POST", "actions/image", references=["a"], name="golden")
    assert [each["status"] for each in call("GET", "images")["items"]] == ["ready"]
    call("DELETE", "providers/simulator/images/golden")
    assert '"2 nodes"' in call("POST", "actions/destroy", references=["all"])["error"]
    call("POST", "actions/destroy", references=["all"], confirm="2 nodes")
    assert [spec["name"] for spec in yard.things().values()] == ["c"]


def test_the_shell_does_the_same(yard, capsys):
    def node(*words):
        call_command("node", *words, "--network=test", "--json")
        return json.loads(capsys.readouterr().out)

    taken_in(yard, "a")
    outsiders(yard, "b")
    assert [each["name"] for each in node("discover", "simulator")] == ["b"]
    assert [each["name"] for each in node("take-in", "simulator", "b")] == ["b"]
    assert [each["status"] for each in node("stop", "all")] == ["succeeded"] * 2
    node("image", "a")
    (image,) = node("images")
    node("remove-image", "simulator", image["name"], "--yes")
    with pytest.raises(SystemExit):
        node("remove-image", "simulator", image["name"])
    assert "has made no image" in capsys.readouterr().err
    node("forget", "b")
    with pytest.raises(SystemExit):
        node("destroy", "a")
    assert "--yes" in capsys.readouterr().err
    node("destroy", "a", "--yes")
    assert [spec["name"] for spec in yard.things().values()] == ["b"]
