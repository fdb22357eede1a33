import json

import pytest

from project.networks import tokens


@pytest.fixture
def call(admin, client):
    headers = {"Authorization": f"Bearer {tokens.create(admin.user)}"}

    def call(method, path, body=None, status=200):
        url, data = f"/api/v1/networks/test/{path}", json.dumps(body) if body else ""
        answer = client.generic(method, url, data, "application/json", headers=headers)
        assert answer.status_code == status, answer.content
        return answer.json()

    return call


def test_members_are_changed_and_removed(call, viewer):
    changed = call("PUT", "members/viewer", {"role": "operator"})
    assert changed == {"username": "viewer", "role": "operator"}
    call("DELETE", "members/viewer")
    call("DELETE", "members/viewer", status=404)
    assert "Another admin" in call("DELETE", "members/owner", status=400)["error"]
    assert call("GET", "members")["items"] == [{"username": "owner", "role": "admin"}]


def test_an_invitation_gives_its_link_once(call, client):
    made = call("POST", "invitations", {"role": "viewer", "note": "Ada"})
    link = made.pop("link")
    assert client.get(link).status_code == 200
    assert call("GET", "invitations") == {"items": [made], "next": None}
    call("DELETE", f"invitations/{made['id']}")
    assert client.get(link).status_code == 410


def test_the_audit_trail_comes_in_pages(call, yard):
    for target in "abc":
        yard.access.audit("note", target)
    first = call("GET", "audit?action=note&limit=2")
    last = call("GET", f"audit?action=note&limit=2&after={first['next']}")
    assert [each["target"] for each in first["items"] + last["items"]] == list("cba")
    assert last["next"] is None


def test_bad_input_is_refused(call):
    for wrong in (
        {"role": "root"},
        {"days": 0},
        {"note": "\0"},
        {"note": "\ud800"},
        {"note": "a" * 101},
    ):
        assert (
            next(iter(wrong))
            in call("POST", "invitations", {"role": "admin"} | wrong, 422)["error"]
        )
    for query in ("since=soon", "text=%00", "limit=0"):
        call("GET", f"audit?{query}", status=422)
    call("DELETE", "members/%00", status=422)
    call("DELETE", f"invitations/{10**30}", status=404)
