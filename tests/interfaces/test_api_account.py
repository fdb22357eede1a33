import pytest
from django.utils import timezone

from project.networks.models import ApiToken, Role
from tests.fixtures.yard import Yard
from tests.interfaces.calling import Caller


@pytest.fixture
def api(yard):
    return Caller(yard, Role.OPERATOR)


def test_only_ones_own_networks_and_tokens_are_listed(yard, api):
    Caller(Yard("other"), Role.ADMIN)
    assert api.items("/networks") == [{"name": "test", "description": "", "role": "operator"}]
    assert [each["name"] for each in api.items("/tokens")] == ["command line"]


def test_a_token_made_by_a_token_ends_with_it(yard, api):
    [own] = api.items("/tokens")
    made = api("POST", "/tokens", {"name": "ci"})
    assert (made["expires_at"], made["made_by"]) == (own["expires_at"], own["id"])
    assert api("POST", "/tokens", {"name": "brief", "days": 1})["expires_at"] < own["expires_at"]
    assert "outlast" in api("POST", "/tokens", {"name": "long", "days": 11}, 400)
    assert "this name" in api("POST", "/tokens", {"name": "ci"}, 409)
    child = Caller(yard, token=made["token"])
    assert made["token"] not in str(child.items("/tokens"))
    assert "cannot make another" in child("POST", "/tokens", {"name": "more"}, 403)
    api("DELETE", f"/tokens/{own['id']}")
    child("GET", "/networks", status=401)


def test_an_access_key_is_shown_once_and_goes_with_its_token(yard, api):
    admin, [own] = Caller(yard, Role.ADMIN), api.items("/tokens")
    first, second = (api("POST", "access-keys", {"provider": "simulator"}) for _ in range(2))
    assert first["expires_at"] == own["expires_at"]
    assert first["secret"] not in str(listed := admin.items("access-keys"))
    assert [each["id"] for each in listed] == [second["id"], first["id"]]
    assert Caller(yard, Role.VIEWER).items("access-keys") == []
    api("DELETE", f"access-keys/{first['id']}")
    assert len(admin.items("access-keys")) == 1
    api("DELETE", f"/tokens/{own['id']}")
    assert admin.items("access-keys") == []


def test_an_access_key_expires_with_its_token(api, client):
    key = api("POST", "access-keys", {"provider": "simulator"})

    def answer():
        claim = (
            f"AWS4-HMAC-SHA256 Credential={key['id']}/20270101/eu-west-1/cloudformation/"
            f"aws4_request, SignedHeaders=host;x-amz-date, Signature={'0' * 64}"
        )
        headers = {"Authorization": claim, "X-Amz-Date": f"{timezone.now():%Y%m%dT%H%M%SZ}"}
        kind = "application/x-www-form-urlencoded"
        return client.post("/cloudformation/", "Action=ListStacks", kind, headers=headers).text

    assert "SignatureDoesNotMatch" in answer()
    ApiToken.objects.update(expires_at=timezone.now())
    assert "InvalidClientTokenId" in answer()
