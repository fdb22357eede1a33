import base64

from django.contrib.auth.models import User

from nodes.provisioning import trees
from project.networks import tokens


def test_a_network_is_set_up_and_a_node_added(yard, client):
    token = tokens.create(User.objects.create_superuser("root"))

    def call(method, path="", **body):
        url, headers = (
            f"/api/v1/networks/test/provisioning{path}",
            {"Authorization": f"Bearer {token}"},
        )
        return getattr(client, method)(url, body, content_type="application/json", headers=headers)

    archive = base64.b64encode(trees.pack({"site/a.sh": trees.File(b"true")})).decode()
    uploaded = call("put", "/sources/project/files", files_base64={"site.tgz": archive})
    assert uploaded.json()["contents"] == ["a.sh"]
    call("put", "/sources/ntp/git", git="https://git.invalid/ntp", secret="s3cret")
    call("put", "/run-lists/web", files=["a.sh"])
    shown = call("get")
    assert shown.json()["run_lists"] == {"web": ["a.sh"]}
    assert shown.json()["sources"]["ntp"]["has_secret"]
    assert "s3cret" not in shown.text
    assert call("put", "/run-lists/web", files=["../a.sh"]).status_code == 400

    added = call("post", "/nodes", name="web1", groups=["web"]).json()
    yard.finish(yard.network.jobs.get(id=added["job"]["id"]))
    assert str(yard.network.nodes.get().id) == added["node"]
    assert [each["status"] for each in call("get", "/nodes/web1").json()["stages"]] == [
        "not run"
    ] * 3
    started = call("post", "/runs", references=["web"], stages=["seed"], dry_run=True).json()
    assert started["job"]["title"] == "Dry run of seed: web1"
