import json

import pytest
from django.core.management import call_command

from nodes.batches.models import Reachability
from nodes.groups import actions, attachments
from project.networks import tokens
from tests.fixtures.templates import server
from tests.fixtures.yard import hot
from tests.pages.visitor import file


@pytest.fixture
def run(yard, capsys):
    def run(*words):
        call_command(*map(str, words), "--network", "test", "--json")
        return json.loads(capsys.readouterr().out)

    return run


def test_the_list_is_filtered(yard, add, viewer):
    yard.deploy(hot({"one": server("stacked")}))
    add("Web1", "web", address="192.0.2.7"), add("far1", provider="far", status="stopped")
    Reachability.objects.create(node=add("down"), reachable=False)
    actions.add(yard.access, "site", holds=["web"])
    for query, names in {
        "q=wEB": ["Web1"],
        "q=2.7": ["Web1"],
        "q=%25": [],
        "group=site": ["Web1"],
        "provider=far": ["far1"],
        "stack=app": ["stacked"],
        "status=unreachable": ["down"],
        "status=stopped&group=web": [],
    }.items():
        viewer.get(f"nodes/?{query}")
        assert [each.name for each in viewer.response.context["nodes"]] == names, query


def test_a_poll_brings_reachability_when_it_changes(add, viewer):
    node = add("web1")
    viewer.get("nodes/")
    poll = {"HX-Request": "true", "Live-Stamp": viewer.response.context["stamp"]}
    Reachability.objects.create(node=node, reachable=False, reason="No answer.")
    assert "unreachable" in viewer.client.get(viewer.url, headers=poll).text
    assert "No answer." in viewer.get(f"nodes/{node.id}/")


def test_a_groups_life_without_javascript(yard, add, operator):
    node = add("<b>web1")
    assert "matches no node" in operator.post("groups/", {"name": "web", "nodes": "nope"})
    assert "cannot name a group" in operator.post("groups/", {"name": "a b"})
    assert "<b>web1" in operator.post("groups/", {"name": "web", "nodes": "*1"})
    assert "1 node: <b>web1" in operator.get("nodes/matches/?field=to&to=web")
    operator.post("groups/", {"name": "site", "holds": "web"})
    assert "circle" in operator.post("groups/web/", {"holds": "site"})
    assert "Nothing is in" in operator.post("groups/web/take-out/", {"nodes": node.id})
    assert "Type the group's name" in operator.post("groups/web/delete/")
    operator.post("groups/web/delete/", {"name": "web"})
    assert list(map(str, yard.network.node_groups.all())) == ["site"]


def test_attaching_on_a_nodes_page(add, operator):
    node = add("web1")
    operator.post(f"nodes/{node.id}/attachments/", {"files": file("motd", "hi"), "key": "default"})
    operator.post(f"nodes/{node.id}/attachments/", {"detach": "default"})
    assert attachments.of(node) == ({"motd": b"hi"}, [])


def test_commands(add, run, tmp_path, capsys):
    def refusal(*words):
        with pytest.raises(SystemExit):
            run(*words)
        return capsys.readouterr().err

    add("web1"), add("db")
    (path := tmp_path / "s.yaml").write_text("password: hunter2")
    assert run("group", "add", "web", "web*")["nodes"] == 1
    run("settings", "set", path, "--group", "web")
    assert run("settings", "attach", path, "--node", "web1")[0]["name"] == "s.yaml"
    assert [each["name"] for each in run("node", "list", "all", "--group", "web")] == ["web1"]
    assert run("node", "show", "web1")["settings"] == [
        {"name": "password", "value": "******", "layer": "group web", "unset": False}
    ]
    (empty := tmp_path / "empty").touch()
    assert "is empty" in refusal("settings", "set", empty, "--group", "web")
    path.write_text(run("network", "export")["definition"])
    run("group", "delete", "web", "--yes")
    assert "Give --yes" in refusal("network", "import", path)
    changes = run("network", "import", path, "--preview")["changes"]
    assert changes[0] == "group web: add"
    assert run("network", "import", path, "--yes") == {"changes": changes}


def test_the_api(add, admin, client):
    def call(method, path, body=None):
        headers = {"Authorization": f"Bearer {tokens.create(admin.user)}"}
        url = f"/api/v1/networks/test/{path}"
        return client.generic(method, url, json.dumps(body), "application/json", headers=headers)

    add("web1"), add("db")
    assert call("POST", "groups/web", {"nodes": ["web1"]}).json()["nodes"] == 1
    layer = call("PUT", "settings?group=web", {"settings": {"pin": {"!secret": "1234"}}}).json()
    assert layer["settings"] == {"pin": {"!secret": "******"}}
    assert (
        call("PUT", "settings?group=web", {"settings": layer["settings"]}).json()["changes"] == []
    )
    assert call("PUT", "settings?group=", {"settings": {}}).status_code == 400
    assert call("GET", "inventory?reveal=true").json()["all"]["hosts"]["web1"] == {"pin": "1234"}
    assert [each["name"] for each in call("GET", "nodes?reference=web").json()["items"]] == ["web1"]
    assert call("PUT", "nodes/db/groups", {"groups": ["web"]}).json()["all_groups"] == ["web"]
    assert call("GET", "nodes/nope").status_code == 404
    call("PUT", "attachments/a?node=db", {"data": "aGk="})
    assert call("GET", "attachments?node=db").json()["items"][0]["size"] == 2
    assert call("PUT", "definition", call("GET", "definition").json()).json() == {"changes": []}
