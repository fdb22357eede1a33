import re

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from project.errors import Conflict, Refused
from project.networks import invitations, members
from project.networks.models import Invitation, Role
from tests.pages.visitor import Visitor

ACCOUNT = {"username": "ada", "password1": "a long pass phrase", "password2": "a long pass phrase"}


@pytest.fixture
def link(admin):
    admin.post("members/invitations/", {"role": Role.OPERATOR, "days": 7, "note": "Ada"})
    return re.search(r"/join/[\w-]+/", admin.text)[0]


def role_of(yard, name):
    return yard.network.members.get(user__username=name).role


def test_a_newcomer_makes_an_account_after_any_preview_and_only_once(yard, admin, link, client):
    secret = link.split("/")[2]
    assert secret not in str([*Invitation.objects.values()]) + admin.get("members/invitations/")
    assert [client.get(link).status_code, client.head(link).status_code] == [200, 200]
    assert client.post(link, ACCOUNT).url == "/n/test/"
    assert client.get("/n/test/members/").status_code == 200
    assert role_of(yard, "ada") == Role.OPERATOR
    assert client.post(link).status_code == 410
    assert "ada invitation.accept Ada operator, invited by owner" in admin.get("audit/")


@pytest.mark.parametrize(
    ("wrong", "words"),
    [({"username": "OWNER"}, "already exists"), ({"password1": "a", "password2": "a"}, "short")],
)
def test_a_refused_account_leaves_the_link(link, client, wrong, words):
    assert words in client.post(link, ACCOUNT | wrong).text
    assert (Invitation.objects.count(), User.objects.filter(username="ada").count()) == (1, 0)


@pytest.mark.parametrize("role", [None, Role.VIEWER])
def test_an_account_joins_or_rises_by_the_button(yard, link, role):
    ada = Visitor(yard, "ada", role)
    assert "Join as ada" in ada.get(link)
    ada.post()
    assert role_of(yard, "ada") == Role.OPERATOR


def test_a_link_lowers_nobody(yard, admin, link):
    assert "stays open" in admin.post(link)
    assert (role_of(yard, "owner"), Invitation.objects.count()) == (Role.ADMIN, 1)


@pytest.mark.parametrize("end", ["expired", "revoked", "inviter disabled", "inviter demoted"])
def test_a_link_ends(yard, admin, link, client, end):
    if end == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    elif end == "revoked":
        admin.post(f"members/invitations/{Invitation.objects.get().pk}/revoke/")
    elif end == "inviter disabled":
        User.objects.update(is_active=False)
    else:
        Visitor(yard, "other", Role.ADMIN).post("members/", {"username": "owner", "role": 1})
    assert client.post(link, ACCOUNT).status_code == 410
    assert not User.objects.filter(username="ada").exists()


def test_of_two_who_hold_the_same_link_one_joins(link):
    first, second = Invitation.objects.get(), Invitation.objects.get()
    invitations.accept(first, User.objects.create(username="first"))
    with pytest.raises(Conflict):
        invitations.accept(second, User.objects.create(username="second"))


def test_the_last_admin_stays_whoever_asks(yard, admin):
    Visitor(yard, "gone", Role.ADMIN, is_active=False)
    with pytest.raises(Refused, match="only admin"):
        members.remove(yard.access, yard.network.members.get(user=admin.user))
    with pytest.raises(Refused, match="only admin"):
        members.set_role(yard.access, "owner", Role.OPERATOR)
