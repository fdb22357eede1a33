import pytest
from django.contrib.auth.models import User

from project.networks import invitations
from project.networks.access import Access
from project.networks.models import AuditRecord, Invitation, Role
from tests.pages.visitor import Visitor

USERS = "/admin/auth/user/"


@pytest.fixture
def root(yard):
    return Visitor(yard, "root", is_staff=True, is_superuser=True)


def delete(root, user):
    """In both ways."""
    root.post(USERS, {"action": "delete_selected", "_selected_action": user.pk, "post": "yes"})
    root.post(f"{USERS}{user.pk}/delete/", {"post": "yes"})


def test_it_cannot_take_away_a_networks_admin(yard, root, admin):
    assert "Members of test" in root.get(f"/admin/networks/network/{yard.network.pk}/change/")
    assert root.response.context["inline_admin_formsets"] == []
    delete(root, admin.user)
    assert "protected" in root.text
    assert yard.network.members.get().user == admin.user


def test_a_site_administrator_remains(root):
    root.post(f"{USERS}{root.user.pk}/change/", {"username": "other"})
    delete(root, root.user)
    assert User.objects.filter(username="root", is_active=True, is_superuser=True).exists()


def test_enabling_an_account_again_brings_back_no_session_or_invitation(root, admin):
    invitations.create(Access.of(admin.user, "test"), Role.ADMIN)
    root.post(f"{USERS}{admin.user.pk}/change/")
    assert AuditRecord.objects.first().detail == "Active: no"
    root.post(f"{USERS}{admin.user.pk}/change/", {"is_active": "on"})
    assert AuditRecord.objects.first().detail == "Active: yes"
    admin.get("members/")
    assert admin.url.startswith("/sign-in/")
    assert not Invitation.objects.exists()


def test_a_deleted_accounts_invitations_do_not_wait_for_a_namesake(yard, root):
    other = User.objects.create_superuser("other")
    invitations.create(Access.of(other, "test"), Role.ADMIN)
    root.post(f"{USERS}{other.pk}/delete/", {"post": "yes"})
    assert not Invitation.objects.exists()


@pytest.mark.parametrize(
    ("name", "words"),
    [("ROOT", "already exists"), ("r\N{GREEK SMALL LETTER OMICRON}ot", "A to Z"), ("ada", "added")],
)
def test_a_new_account_looks_like_no_other(root, name, words):
    assert words in root.post(f"{USERS}add/", {"username": name, "usable_password": "false"})
