import logging
import re

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from project.errors import Conflict, Refused
from project.networks import invitations, members
from project.networks.forms import AccountForm
from project.networks.models import Invitation, Role
from stacks.cloudformation import keys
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
    [
        ({"username": "OWNER"}, "already exists"),
        ({"username": "\N{CYRILLIC SMALL LETTER O}wner"}, "Use A to Z"),
        ({"username": ".."}, "Use A to Z"),
        ({"username": "a.long.pass.phrase"}, "too similar"),
        ({"password1": "a", "password2": "a"}, "short"),
    ],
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


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_link_stays_ended_when_its_maker_returns(yard, admin, link, client, is_removed):
    Visitor(yard, "other", Role.ADMIN)
    if is_removed:
        members.remove(yard.access, admin.user.memberships.get())
    else:
        members.set_role(yard.access, "owner", Role.VIEWER)
    members.set_role(yard.access, "owner", Role.ADMIN)
    assert client.get(link).status_code == 410


@pytest.mark.parametrize("name", ["ada", "ADA"])
def test_a_name_taken_while_the_password_is_hashed_is_refused(link, client, monkeypatch, name):
    def overtaken(form, commit):
        User.objects.create(username=name)
        return form.instance

    monkeypatch.setattr(AccountForm, "save", overtaken)
    assert "made a moment ago" in client.post(link, ACCOUNT).text
    assert Invitation.objects.count() == 1


def test_a_name_counts_in_any_case_and_a_disabled_member_can_be_lowered(yard, admin):
    Visitor(yard, "ada")
    admin.post("members/", {"username": "Ada", "role": Role.ADMIN})
    assert "Another admin" in admin.post("members/", {"username": "OWNER", "role": Role.VIEWER})
    User.objects.filter(username="ada").update(is_active=False)
    admin.post("members/", {"username": "ada", "role": Role.VIEWER})
    assert "member.set ada viewer, was admin" in admin.get("audit/")


def test_a_mistyped_name_stays_in_the_form_with_its_role(admin):
    assert "no active user" in admin.post("members/", {"username": "adda", "role": Role.OPERATOR})
    assert 'value="adda"' in admin.html
    assert f'value="{Role.OPERATOR}" selected' in admin.html


def test_reloading_the_page_of_a_new_link_or_key_makes_no_second_one(yard, admin):
    for path, fields, secret in (
        ("members/invitations/", {"role": Role.VIEWER, "days": 7}, "/join/"),
        ("access-keys/new/", {"provider": yard.provider.pk}, "AWS_SECRET_ACCESS_KEY"),
    ):
        assert secret in admin.post(path, fields)
        assert admin.response.wsgi_request.method == "GET"
        assert secret not in admin.get(admin.url)


def test_a_removed_member_loses_their_access_keys(yard, admin, operator):
    for each in (admin, operator):
        keys.create(yard.access, each.user, yard.network.providers.first())
    members.remove(yard.access, operator.user.memberships.get())
    assert [key.user for key in keys.in_network(yard.access)] == [admin.user]


@pytest.mark.parametrize("page", ["join", "sign-in"])
def test_the_log_of_a_failed_request_hides_a_link(page):
    handler = next(each for each in logging.root.handlers if each.name == "stderr")
    record = logging.makeLogRecord({"msg": "Error: %s", "args": (f"/{page}/se-cr_et/",)})
    assert handler.format(record).endswith(f"/{page}/****/")
