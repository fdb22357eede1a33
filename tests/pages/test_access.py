"""Every URL of a network, tried by everybody."""

import re

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from project import urls
from project.networks.models import Role
from stacks import actions
from tests.fixtures.templates import PUBLIC_KEYS, server, two_tier, volume
from tests.fixtures.yard import Yard, hot
from tests.pages.visitor import Visitor
from tests.routes import AREAS

VIEWER, OPERATOR, ADMIN = Role
# By name: the roles that GET and POST need, and what the URL's arguments name.
PAGES = {
    "network": (VIEWER, None, ""),
    "workers": (VIEWER, None, ""),
    "members": (VIEWER, ADMIN, ""),
    "member-remove": (None, ADMIN, "member"),
    "audit": (ADMIN, None, ""),
    "jobs": (VIEWER, None, ""),
    "job": (VIEWER, None, "job"),
    "job-cancel": (None, OPERATOR, "job"),
    "nodes": (VIEWER, None, ""),
    "node": (VIEWER, None, "node"),
    "volumes": (VIEWER, None, ""),
    "addresses": (VIEWER, None, ""),
    "providers": (VIEWER, None, ""),
    "provider-add": (ADMIN, ADMIN, "driver"),
    "provider": (VIEWER, OPERATOR, "provider"),
    "provider-edit": (ADMIN, ADMIN, "provider"),
    "provider-remove": (None, ADMIN, "provider"),
    "provider-refresh": (None, OPERATOR, "provider"),
    "alias-remove": (None, OPERATOR, "provider alias"),
    "retained": (OPERATOR, OPERATOR, "provider asset"),
    "keys": (VIEWER, OPERATOR, ""),
    "key-download": (None, OPERATOR, "pair"),
    "key-remove": (None, OPERATOR, "key"),
    "stacks": (VIEWER, None, ""),
    "stack-new": (OPERATOR, OPERATOR, ""),
    "draft": (OPERATOR, OPERATOR, "bundle"),
    "draft-parameters": (OPERATOR, OPERATOR, "bundle"),
    "plan": (OPERATOR, None, "plan"),
    "plan-translation": (OPERATOR, None, "plan"),
    "plan-again": (None, OPERATOR, "plan"),
    "plan-deploy": (None, OPERATOR, "plan"),
    "stack": (VIEWER, None, "stack"),
    "stack-update": (OPERATOR, OPERATOR, "stack"),
    "stack-return": (None, OPERATOR, "stack number"),
    **{
        f"stack-{name}": (VIEWER, None, "stack")
        for name in ("events", "drift", "template", "translation", "revisions", "diff")
    },
    **{
        f"stack-{name}": (None, OPERATOR, "stack")
        for name in (
            *("reveal", "scale", "retry", "rollback", "delete", "cancel", "protect"),
            *("drift-check", "drift-schedule"),
        )
    },
}
for area in AREAS:
    PAGES |= area.PAGES


def names(patterns):
    for each in patterns:
        yield from names(each.url_patterns) if hasattr(each, "url_patterns") else [each.name]


@pytest.fixture
def url(yard, viewer):
    yard.provider.name = "rehearsal"
    yard.provider.save()
    yard.deploy(hot({"kept": volume("kept", keys={"deletion_policy": "Retain"})}))
    yard.deploy(two_tier())
    stack, network = yard.stack(), yard.network
    things = {
        "member": network.members.get(user=viewer.user).pk,
        "job": stack.jobs.first().pk,
        "node": stack.nodes.first().pk,
        "driver": "simulator",
        "provider": "rehearsal",
        "alias": yard.provider.aliases.create(what="image", pattern="a", target="b").pk,
        "asset": yard.provider.assets.get(owner="").pk,
        "pair": network.key_pairs.get(name="default").pk,
        "key": network.key_pairs.create(name="mine", public_key=PUBLIC_KEYS[0]).pk,
        "bundle": stack.revision.bundle_id,
        "plan": yard.finish(actions.plan(yard.access, yard.request(two_tier(2)))).pk,
        "stack": "app",
        "number": 1,
    }
    for area in AREAS:
        things |= area.things(yard)

    def url(name, network="test"):
        arguments = [things[key] for key in PAGES[name][2].split()]
        return reverse(name, args=[network, *arguments]) + "?old=1&new=2"

    return url


def status(client, method, url):
    with transaction.atomic():
        response = getattr(client, method)(url)
        transaction.set_rollback(True)
    return response.status_code


def methods():
    for name, (get, post, _) in PAGES.items():
        yield from ((name, *each) for each in (("get", get), ("post", post)) if each[1])


def test_the_table_here_has_every_url():
    assert sorted(names(urls.in_network)) == sorted(PAGES)


def test_each_url_needs_its_role(url, viewer, operator, admin):
    for name, method, needed in methods():
        for role, visitor in zip(Role, (viewer, operator, admin), strict=True):
            expected = (200, 302, 409) if role >= needed else (403,)
            assert status(visitor.client, method, url(name)) in expected, (name, method, role)


def test_a_button_does_nothing_on_a_get(url, admin):
    for name in (name for name, (get, *_) in PAGES.items() if get is None):
        assert admin.client.get(url(name)).status_code == 405, name


def test_strangers_learn_nothing(url, yard):
    outsider = Visitor(Yard("other"), "outsider", ADMIN).client
    for name, method, _ in methods():
        assert getattr(Client(), method)(url(name)).url.startswith("/sign-in/?next="), name
        assert status(outsider, method, url(name)) == 404, name
        if PAGES[name][2] not in ("", "driver"):
            assert status(outsider, method, url(name, "other")) == 404, name


def test_a_viewer_sees_no_button_but_sign_out(url, viewer):
    for name in (name for name, (get, *_) in PAGES.items() if get is VIEWER):
        viewer.get(url(name))
        forms = re.findall(r'<form[^>]*method="post"[^>]*>', viewer.html)
        assert [form for form in forms if "sign-out" not in form] == [], name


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
