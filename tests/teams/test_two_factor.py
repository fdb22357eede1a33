import re
import time
from types import SimpleNamespace

import pytest
from allauth.core.internal import ratelimit
from allauth.mfa.models import Authenticator
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

from project.errors import Refused
from project.networks import invitations, sign_in
from project.networks.models import ApiToken, AuditRecord, Role
from project.site import keys, rotation
from tests.pages.visitor import Visitor
from tests.teams.authenticator import code_for

PAGES = "/account/two-factor/"
ASK = f"{PAGES}authenticate/"
PASSWORD = {"login": "ada", "password": "a long pass phrase"}


@pytest.fixture
def ada(db, django_capture_on_commit_callbacks):
    """A site administrator who has turned it on."""
    user, client = User.objects.create_superuser("ada", password=PASSWORD["password"]), Client()
    client.post("/sign-in/", PASSWORD)
    key = re.search(r'class="secret">(\w+)', client.get(f"{PAGES}totp/activate/").text)[1]
    first = code_for(key)
    with django_capture_on_commit_callbacks(execute=True):
        page = client.post(f"{PAGES}totp/activate/", {"code": first}, follow=True)
    codes = re.findall(r"<li>(\d+)</li>", page.text)
    return SimpleNamespace(user=user, client=client, key=key, first=first, codes=codes)


def is_in(client):
    return "_auth_user_id" in client.session


def signs_in(code):
    client = Client()
    assert client.post("/sign-in/", PASSWORD).url == ASK
    client.post(ASK, {"code": code})
    return is_in(client)


def test_a_code_is_needed_and_works_once(ada):
    assert not signs_in("wrong")
    for code in (code_for(ada.key, ahead=30), ada.codes[0]):
        assert [signs_in(code), signs_in(code)] == [True, False]
    assert "9 recovery codes left" in ada.client.get(PAGES).text
    assert ada.codes[1] not in ada.client.get(f"{PAGES}recovery-codes/").text
    actions = set(AuditRecord.objects.values_list("action", flat=True))
    assert {"two_factor.on", "two_factor.recovery_code"} <= actions


def test_a_form_without_a_code_is_refused(ada, client):
    client.post("/sign-in/", PASSWORD)
    assert client.post(ASK).status_code == 200
    assert not is_in(client)


def test_new_recovery_codes_replace_the_old(ada):
    assert "stop working" in ada.client.get(f"{PAGES}recovery-codes/generate/").text
    page = ada.client.post(f"{PAGES}recovery-codes/generate/", follow=True)
    assert [signs_in(ada.codes[0]), signs_in(re.search(r"<li>(\d+)", page.text)[1])] == [
        False,
        True,
    ]


def test_guessing_codes_is_throttled(ada, client):
    client.post("/sign-in/", PASSWORD)
    for _ in range(6):
        client.post(ASK, {"code": "wrong"})
    assert "Too many" in client.post(ASK, {"code": code_for(ada.key, ahead=30)}).text


def test_patient_guessing_stops_at_a_hundred_codes_a_day(ada, client, monkeypatch):
    clock = SimpleNamespace(now=time.time(), monotonic=time.monotonic, time=lambda: clock.now)
    monkeypatch.setattr(ratelimit, "time", clock)
    client.post("/sign-in/", PASSWORD)
    refused = []
    for _ in range(101):
        clock.now += 301
        refused.append("Too many" in client.post(ASK, {"code": "wrong"}).text)
    assert refused == [False] * 100 + [True]
    assert not signs_in(ada.codes[0])
    clock.now += 86400
    assert signs_in(ada.codes[0])


def test_a_sign_in_link_asks_for_the_code_whoever_was_signed_in(ada, viewer):
    assert viewer.client.post(sign_in.link_for(ada.user)).url == ASK
    assert not is_in(viewer.client)
    viewer.client.post(ASK, {"code": code_for(ada.key, ahead=30)})
    assert viewer.client.session["_auth_user_id"] == str(ada.user.pk)


def test_the_admin_site_signs_nobody_in(ada, yard):
    other = Visitor(yard, "root", is_staff=True, is_superuser=True)
    other.client.post("/admin/login/", {"username": "ada", "password": PASSWORD["password"]})
    assert other.client.session["_auth_user_id"] == str(other.user.pk)


def test_an_invitation_waits_for_the_code(ada, yard, client):
    _, link = invitations.create(yard.access, Role.VIEWER)
    path = link[link.index("/join/") :]
    client.post("/sign-in/", PASSWORD | {"next": path})
    client.post(path)
    assert not is_in(client)
    assert client.post(ASK, {"code": code_for(ada.key, ahead=30)}).url == path


def test_an_old_session_must_prove_itself_to_turn_it_off(ada, client):
    client.force_login(ada.user)
    asked = client.post(f"{PAGES}totp/deactivate/", follow=True)
    assert "Confirm that it is you" in asked.text
    assert Authenticator.objects.count() == 2
    assert "Confirm that it is you" in client.get(f"{PAGES}reauthenticate/").text
    client.post(asked.wsgi_request.get_full_path(), PASSWORD)
    assert not Authenticator.objects.exists()
    assert AuditRecord.objects.filter(action="two_factor.off").exists()


def test_someone_without_a_password_can_set_it_up(viewer):
    assert "Scan this" in viewer.get(f"{PAGES}totp/activate/")
    assert "no-store" in viewer.response["Cache-Control"]


def test_secrets_are_encrypted_and_follow_a_rotation(ada, settings):
    assert ada.key not in str([*Authenticator.objects.values(), dict(ada.client.session)])
    new = keys.new_encryption_key()
    settings.KEYS = keys.GivenKeys(settings.SECRET_KEY, (new, *settings.KEYS.encryption()))
    assert [rotation.rotate() >= 2, rotation.rotate()] == [True, 0]
    settings.KEYS = keys.GivenKeys(settings.SECRET_KEY, (new,))
    assert signs_in(code_for(ada.key, ahead=30))
    assert signs_in(ada.codes[0])


def test_a_command_resets_it(ada, client):
    call_command("two_factor", "reset", "ada")
    client.post("/sign-in/", PASSWORD)
    assert is_in(client)
    assert AuditRecord.objects.get(action="two_factor.reset").actor == "(command line)"
    with pytest.raises(Refused, match="does not use"):
        call_command("two_factor", "reset", "ada")


def test_the_code_that_turned_it_on_is_used_up(ada):
    assert not signs_in(ada.first)


def test_a_reset_signs_the_lost_phone_out_and_nobody_else(ada, viewer):
    call_command("two_factor", "reset", "ada")
    assert [is_in(ada.client), is_in(viewer.client)] == [False, True]


def test_turning_it_on_signs_other_browsers_out(viewer, client, django_capture_on_commit_callbacks):
    client.force_login(viewer.user)
    key = re.search(r"this key: (\w+)", viewer.get(f"{PAGES}totp/activate/"))[1]
    with django_capture_on_commit_callbacks(execute=True):
        viewer.post(data={"code": code_for(key)})
    assert [is_in(viewer.client), is_in(client)] == [True, False]


def test_wrong_guesses_are_audited_without_what_was_typed(ada, client):
    AuditRecord.objects.all().delete()
    client.post("/sign-in/", {"login": "typed-password", "password": "x"})
    client.post("/sign-in/", {"login": "ADA", "password": "x"})
    signs_in("wrong")
    assert [str(each) for each in AuditRecord.objects.all()] == [
        "(unknown) two_factor.wrong_code ada",
        "(unknown) user.wrong_password ada",
    ]


def test_an_old_session_hands_out_no_way_in(ada, client):
    client.force_login(ada.user)
    for path in ("add/", f"{ada.user.pk}/password/"):
        assert client.post(f"/admin/auth/user/{path}").url.startswith("/account/confirm/")
    assert client.get("/account/tokens/").status_code == 200
    asked = client.post("/account/tokens/", {"name": "pipeline", "days": 1})
    assert not ApiToken.objects.exists()
    assert "sy_" in client.post(asked.url, PASSWORD).text


@pytest.mark.parametrize(
    ("page", "action", "shown"),
    [
        ("access-keys/new/", "access-key.create", "SYAK"),
        ("members/invitations/", "invitation.create", "/join/"),
        ("members/", "member.set", "now has the role"),
    ],
)
def test_an_old_session_hands_out_no_way_into_a_network(yard, viewer, page, action, shown):
    owner = Visitor(yard, "owner", Role.ADMIN, password="right")
    done = AuditRecord.objects.filter(actor="owner", action=action)
    form = {"provider": yard.provider.pk, "role": Role.ADMIN, "days": 1, "username": "viewer"}
    assert "Confirm that it is you" not in owner.get(page)
    assert "Confirm that it is you" in owner.post(page, form)
    owner.post(data={"password": "wrong"})
    assert not done.exists()
    assert shown in owner.post(data={"password": "right"})
    assert done.count() == 1
    assert shown in owner.post(page, form)


@pytest.mark.parametrize("page", ["access-keys/new/", "members/invitations/", "members/"])
def test_a_form_that_comes_back_after_the_question_can_be_sent_again(yard, page):
    owner = Visitor(yard, "owner", Role.ADMIN, password="right")
    owner.post(page, {"role": "none"})
    assert "This field is required" in owner.post(data={"password": "right"})
    assert f'<form class="card" method="post" action="/n/test/{page}">' in owner.html


def test_an_old_session_cannot_set_a_password_to_use_in_place_of_the_code(ada, client):
    ada.user.set_unusable_password()
    ada.user.save()
    client.force_login(ada.user)
    new = dict.fromkeys(("password1", "password2"), PASSWORD["password"])
    assert client.post("/account/password/set/", new).url.startswith(f"{PAGES}reauthenticate/")
    assert not User.objects.get().has_usable_password()


def test_the_admin_site_carries_on_after_the_proof(ada):
    client = Client(enforce_csrf_checks=True)
    client.force_login(ada.user)
    client.get("/account/tokens/")
    csrf = {"csrfmiddlewaretoken": client.cookies["stackyard_csrf"].value}
    new = {"username": "bob", "usable_password": "false"}
    client.post(client.post("/admin/auth/user/add/", new | csrf).url, PASSWORD | csrf)
    assert User.objects.filter(username="bob").exists()
