"""What holds for every page of a network. `tests/security` tries who may open each."""

import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.fixtures.templates import PUBLIC_KEYS, server, two_tier
from tests.fixtures.yard import hot
from tests.pages.visitor import Visitor
from tests.security.routes import PAGES, VIEWER, url

__all__ = ["url"]


def test_a_button_does_nothing_on_a_get(url, admin):
    for name in (name for name, (get, *_) in PAGES.items() if get is None):
        assert admin.client.get(url(name)).status_code == 405, name


def test_a_viewer_sees_no_button_but_sign_out(url, viewer):
    for name in (name for name, (get, *_) in PAGES.items() if get is VIEWER):
        viewer.get(url(name))
        forms = re.findall(r'<form[^>]*method="post"[^>]*>', viewer.html)
        assert [form for form in forms if "sign-out" not in form] == [], name


def test_a_poll_that_has_lost_its_role_reloads_the_page(yard, operator):
    operator.upload({"app.yaml": hot({"web": server("web")})})
    operator.plan()
    yard.network.members.filter(user=operator.user).update(role=VIEWER)
    answer = operator.client.get(operator.url, headers={"HX-Request": "true"})
    assert (answer.status_code, answer.get("HX-Refresh")) == (200, "true")
    assert operator.client.get(operator.url).status_code == 403


def test_no_page_has_inline_script_or_style(url, admin):
    for name in (name for name, (get, *_) in PAGES.items() if get):
        admin.get(url(name))
        assert "script-src 'self'" in admin.response["Content-Security-Policy"]
        assert not re.search(r"<style|\sstyle=|\son\w+=|<script(?![^>]*src=)", admin.html), name


def test_queries_do_not_grow_with_rows(url, yard, admin):
    def counts():
        found = {}
        for name in (name for name, (get, *_) in PAGES.items() if get):
            with CaptureQueriesContext(connection) as queries:
                admin.get(url(name))
            found[name] = len(queries)
        return found

    before = counts()
    yard.deploy(two_tier(**{f"more{n}": server(f"more{n}") for n in range(5)}))
    for number in range(3):
        yard.deploy(hot({"web": server(f"web{number}")}), name=f"more{number}")
        Visitor(yard, f"member{number}", VIEWER)
        yard.network.providers.create(name=f"more{number}", driver="simulator")
        yard.network.key_pairs.create(name=f"more{number}", public_key=PUBLIC_KEYS[1])
    assert counts() == before
