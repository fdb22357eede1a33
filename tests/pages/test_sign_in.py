import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from project.networks import sign_in, tokens
from project.networks.models import ApiToken, AuditRecord, SignInLink

NAVIGATION = {"Upgrade-Insecure-Requests": "1"}


@pytest.fixture
def user(db):
    return User.objects.create_superuser("root", password=None)


def signs_in(link, method="get", headers=NAVIGATION):
    client = Client()
    getattr(client, method)(link, headers=headers)
    return "_auth_user_id" in client.session


def test_a_link_works_once(user):
    link = sign_in.link_for(user)
    assert signs_in(link)
    assert not signs_in(link)
    assert AuditRecord.objects.get().action == "user.sign_in"


@pytest.mark.parametrize("headers", [{}, NAVIGATION | {"Sec-Purpose": "prefetch"}])
def test_a_preview_leaves_the_link_for_its_button(user, headers):
    link = sign_in.link_for(user)
    assert not signs_in(link, headers=headers)
    assert not signs_in(link, "head")
    assert signs_in(link, "post", {})


def test_a_link_expires(user):
    link = sign_in.link_for(user)
    SignInLink.objects.update(created_at=timezone.now() - sign_in.LIFETIME - timedelta(seconds=1))
    assert not signs_in(link)


def test_links_and_tokens_are_stored_hashed_and_end_with_their_user(user):
    link, token = sign_in.link_for(user), tokens.create(user)
    assert SignInLink.objects.get().digest not in link
    assert ApiToken.objects.get().digest not in token
    assert (tokens.user_for(token), tokens.user_for(token + "x")) == (user, None)
    User.objects.update(is_active=False)
    assert tokens.user_for(token) is None
    assert not signs_in(link)


def test_the_first_administrator_sets_a_password_and_signs_in_with_it(user, client):
    client.get(sign_in.link_for(user), headers=NAVIGATION)
    form = client.get("/account/password/", follow=True).wsgi_request.path
    client.post(form, {"password1": "a long pass phrase", "password2": "a long pass phrase"})
    other = Client()
    other.post("/sign-in/", {"login": "root", "password": "a long pass phrase"})
    assert "_auth_user_id" in other.session
    assert AuditRecord.objects.filter(action="user.password").exists()


def test_guessing_is_throttled_and_the_admin_site_is_no_way_around(user, client):
    user.set_password("right")
    user.save()
    for _ in range(6):
        client.post("/sign-in/", {"login": "root", "password": "wrong"})
    page = client.post("/sign-in/", {"login": "root", "password": "right"})
    assert re.search("Too many", page.text)
    sent_on = client.post("/admin/login/", {"username": "root", "password": "right"})
    assert sent_on.url.startswith("/sign-in/")
    assert "_auth_user_id" not in client.session
