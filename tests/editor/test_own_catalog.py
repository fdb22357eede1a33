import json
from datetime import timedelta

import pytest
from django.utils import timezone

from project.jobs.models import Job
from project.networks import tokens
from stacks.editor import actions
from stacks.jobs import drop_unused_uploads
from tests.fixtures.templates import outputs
from tests.fixtures.yard import bundle_of, hot


def template(word, secret="hunter2!"):
    key = {"type": "string", "hidden": True, "default": secret}
    return hot(parameters={"key": key}, outputs=outputs(word=word))


def save(yard, word, **more):
    return actions.save(yard.access, "site", word, bundle_of(template(word, **more)), {})


@pytest.fixture
def call(operator, client):
    headers = {"Authorization": f"Bearer {tokens.create(operator.user)}"}

    def call(method, path, body=None):
        url, data = f"/api/v1/networks/test/{path}", json.dumps(body) if body else ""
        return client.generic(method, url, data, "application/json", headers=headers)

    return call


def test_a_version_outlives_unused_uploads_and_is_deployed(yard, operator):
    operator.upload({"site.json": template("one"), "notes.txt": "private"})
    operator.post(operator.url.replace("parameters/", "catalog/"), {"name": "site"})
    assert "Saved as version 1" in operator.text and "not name them: notes.txt" in operator.text
    save(yard, "two")
    yard.network.bundles.update(created_at=timezone.now() - timedelta(days=999))
    drop_unused_uploads()
    assert not yard.network.bundles.exists()
    assert "site version 2 two" in operator.get("stacks/~new/")
    operator.post(data={"version": "site@1"})
    operator.plan()
    operator.deploy()
    assert yard.outputs() == {"word": "one"}


def test_a_viewer_reads_and_compares_with_secrets_masked(yard, viewer):
    save(yard, "one")
    save(yard, "two", secret="hunter3!")
    for path in ("2/", "diff/?old=1&new=2"):
        assert '"value": "two"' in viewer.get(f"catalog/site/{path}")
        assert "hunter" not in viewer.html


def test_what_a_revision_masks_stays_masked(yard, call):
    yard.deploy(template("given-secret"), {"key": "given-secret"})
    assert call("POST", "catalog/site/versions", {"stack": "app"}).json()["version"] == 1
    text = call("GET", "catalog/site/versions/1").json()["files"]["template.yaml"]
    assert '"value": ' in text and "given-secret" not in text


def test_a_removed_versions_number_is_not_used_again(yard, operator):
    save(yard, "one")
    assert "None yet" in operator.post("catalog/site/1/remove/")
    assert "no such version" in operator.post("stacks/~new/", {"version": "site@1"})
    assert save(yard, "two").number == 2


def test_the_api_saves_compares_deploys_and_removes(yard, call):
    for word in ("one", "two"):
        call("POST", "catalog/site/versions", {"template": template(word), "note": word})
    assert [each["note"] for each in call("GET", "catalog").json()["items"]] == ["two"]
    lines = call("GET", "catalog/site/versions/1/diff/2").json()["lines"]
    assert any(line.startswith("+") and '"two"' in line for line in lines)
    job = call("PUT", "stacks/app", {"catalog": "site", "version": 1}).json()["job"]
    yard.finish(Job.objects.get(id=job["id"]))
    assert yard.outputs() == {"word": "one"}
    assert call("DELETE", "catalog/site/versions/1").status_code == 200
    assert [each["version"] for each in call("GET", "catalog/site/versions").json()["items"]] == [2]
    assert call("GET", f"catalog/site/versions/{10**30}").status_code == 404
    assert call("POST", "catalog/site/versions", {"template": "a: ["}).status_code == 422
    assert call("PUT", "stacks/app", {"catalog": "site", "files": {"a": ""}}).status_code == 422
