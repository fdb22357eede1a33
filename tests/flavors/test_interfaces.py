import json

import pytest
from django.core.management import call_command

from nodes.models import Flavor
from project.networks import tokens
from project.networks.models import AuditRecord
from tests.pages.visitor import Visitor, file

LIST = "/admin/nodes/flavor/"
FORM = {"name": "g1", "ram": 512, "vcpus": 1, "disk": 1, "ephemeral": 0, "swap": 0}
FORM |= {"rxtx_factor": 1, "is_public": "on"}


def test_the_admin_site_holds_the_rules(root, yard):
    assert "no access list" in root.post(f"{LIST}add/", FORM | {"networks": yard.network.pk})
    rows = {"properties-key": ["a/b"], "properties-value": ["c"]}
    assert 'The key "a/b"' in root.post(f"{LIST}add/", FORM | rows)
    root.post(f"{LIST}add/", FORM)
    assert "already a flavor" in root.post(f"{LIST}add/", FORM)
    flavor = Flavor.objects.get(name="g1")
    assert "ram is read only" in root.post(f"{LIST}{flavor.pk}/change/", FORM | {"ram": 1})
    root.post(data=FORM | {"description": "Lab"})
    flavor.refresh_from_db()
    assert (flavor.ram, flavor.description, len(flavor.flavor_id)) == (512, "Lab", 36)
    assert str(AuditRecord.objects.first()) == "root flavor.change g1"


def test_the_admin_site_says_who_uses_a_flavor(root, yard):
    yard.provider.aliases.create(what="flavor", pattern="t2.*", target="m1.tiny")
    pk = Flavor.objects.get(name="m1.tiny").pk
    assert "in use by the alias" in root.post(f"{LIST}{pk}/delete/", {"post": "yes"})
    chosen = {"action": "delete_selected", "_selected_action": pk, "post": "yes"}
    assert "in use by the alias" in root.post(LIST, chosen)


def test_a_bad_upload_changes_nothing(root):
    text = "good: {ram: 1, vcpus: 1}\nbad: {ram: 0}"
    assert "f.yaml:2:7" in root.post(f"{LIST}upload/", {"file": file("f.yaml", text)})
    assert not Flavor.objects.filter(name="good").exists()


def test_staff_is_not_enough(yard):
    staff = Visitor(yard, "staff", is_staff=True)
    for page in ("", "add/", "upload/", "discover/"):
        assert staff.client.get(LIST + page).status_code == 403


def test_the_api_applies_lists_and_exports(root):
    url = "/api/v1/networks/test/flavors"
    headers = {"Authorization": f"Bearer {tokens.create(root.user)}"}
    body = {"file": "g1: {ram: 1, vcpus: 1}\nm1.tiny: {ram: 1}"}
    answer = root.client.post(f"{url}/apply", body, "application/json", headers=headers).json()
    assert answer["results"]["m1.tiny"]["comment"] == "ram is read only"
    assert root.client.get(url, headers=headers).json()["items"][0]["name"] == "g1"
    assert b'"g1",1,' in root.client.get(f"{url}/export?format=csv", headers=headers).content


def test_the_command_exits_with_1_for_a_failure(yard, tmp_path, capsys):
    (path := tmp_path / "f.yaml").write_text("g1: {ram: 1, vcpus: 1}\nm1.tiny: {ram: 1}")
    with pytest.raises(SystemExit, match="1"):
        call_command("flavor", "apply", str(path), "--test", "--json", "--network", "test")
    results = json.loads(capsys.readouterr().out)
    assert [each["result"] for each in results.values()] == [None, False]
