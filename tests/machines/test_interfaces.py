import json

import pytest

from nodes.machines import actions
from nodes.machines.importing import Import
from nodes.machines.models import Lease, Login
from nodes.ssh.keys import fingerprint, generate
from project.errors import Refused
from project.networks import tokens
from tests.fixtures.machines import add, sign_in
from tests.pages.visitor import admin

__all__ = ["admin"]

KEY = generate()


def test_the_form_changes_a_login_and_keeps_its_key(yard, sshd, admin):
    [node] = add(yard, [host := sshd.host()])
    admin.get(f"nodes/{node.id}/sign-in/edit/")
    assert sshd.key.private.splitlines()[2] not in admin.html
    given = {"address": host.address, "user": "guest", "port": 22}
    for wrong in ({"address": "a b"}, {"private_key": "no"}, {"jump": "a:b"}, {"user": "a b"}):
        admin.post(data=given | wrong)
        assert (admin.response.status_code, Login.objects.get().user) == (200, "ops")
    admin.post(data=given)
    assert f"Signs in as guest@{host.address}:22 Host key" in admin.settle()
    assert (Login.objects.get().trouble, Login.objects.get().sudo) == ("", False)


def test_the_api_does_all_that_the_pages_do(yard, sshd, admin, client):
    headers = {"Authorization": f"Bearer {tokens.create(admin.user)}"}

    def call(method, path="", status=200, **body):
        url = f"/api/v1/networks/test/machines{path}"
        answer = client.generic(method, url, json.dumps(body), "application/json", headers=headers)
        assert answer.status_code == status, answer.content
        assert b"PRIVATE KEY" not in answer.content
        if job := answer.json().get("job"):
            yard.finish(yard.network.jobs.get(id=job["id"]))
        return answer.json()

    host = sshd.host()
    given = {"source": f"web {host.address}", **sign_in([host], pinned=False)}
    call("POST", "?dry_run=true", **given)
    assert not Login.objects.exists()
    call("POST", **given)
    assert call("PATCH", "/web", leasable=True)["leasable"]
    login = call("PUT", "/web/login", user="root")
    assert (login["user"], login["address"], login["leasable"]) == ("root", host.address, True)
    call("PUT", "/web/login", 422, private_kye=sshd.key.private)

    host.change_key()
    call("POST", "/web/test")
    new = fingerprint(host.host_key)
    assert call("POST", "/web/accept-key", fingerprint=new)["host_key"] == new
    Lease.objects.create(id="lease", machine_id=Login.objects.get().pk, state="ended")
    assert call("POST", "/web/release")["lease"] == ""


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"address": "192.0.2.2"}, "The node db is at that address"),
        ({"passphrase": "sesame"}, "needs the private key"),
        ({"jump_private_key": KEY.private}, "Name the jump host"),
        ({"known_hosts": f"192.0.2.9 {KEY.public}"}, "no key for 192.0.2.1:22"),
    ],
)
def test_a_change_that_would_double_a_machine_or_go_unheeded_is_refused(yard, changes, why):
    asked = Import(source="web 192.0.2.1\ndb 192.0.2.2", user="ops", key="default")
    _, [web, _] = actions.add(yard.access, asked)
    with pytest.raises(Refused, match=why):
        actions.amend_login(yard.access, web, changes)


def test_an_import_names_the_machines_that_known_hosts_leaves_out(admin):
    given = {"source": "web 203.0.113.1\ndb 203.0.113.2", "format": "auto", "add": "", "port": 22}
    given |= {"user": "ops", "key": "default", "known_hosts": f"203.0.113.1 {KEY.public}"}
    assert "pinned at first contact: db." in admin.post("nodes/~import/", given)


def test_the_preview_is_of_the_provider_that_was_chosen(yard, admin):
    for name in ("east", "west"):
        yard.network.providers.create(name=name, driver="servers")
    login = {"user": "ops", "key": "default", "port": 22}
    actions.add(yard.access, Import(source="web 192.0.2.1", provider="east", **login))
    given = {"source": "web 192.0.2.2", "format": "auto", "provider": "west"}
    assert "Another machine of east" in admin.post("nodes/~import/", given | {"provider": "east"})
    assert '<select name="provider"' in admin.html
    assert "How to sign in" in admin.post(data=given)
    assert '<input type="hidden" name="provider" value="west">' in admin.html
    admin.post(data=given | login | {"add": ""})
    assert yard.network.nodes.get(address="192.0.2.2").provider.name == "west"
