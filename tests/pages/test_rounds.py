"""Polls that arrive together, as the web process gets them."""

import asyncio
import re
import threading
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.test.signals import template_rendered
from django.urls import reverse
from django.utils import timezone

from project.networks.models import Role
from project.views import rounds
from tests.fixtures.templates import server, two_tier, value
from tests.fixtures.yard import Yard, hot
from tests.pages.visitor import Visitor
from tests.security.routes import PAGES, furnish

APP = "/n/test/stacks/app/"
PASSED_ON = 299
LIVE = {
    *("overview", "overview-concern", "jobs", "job", "nodes", "node", "volumes", "addresses"),
    *("stacks", "stack", "stack-graph", "stack-events", "stack-drift", "stack-template"),
    *("stack-revisions", "stack-diff"),
}


@pytest.fixture
def yard(transactional_db):
    (yard := Yard()).deploy(hot({"word": value("a")}))
    return yard


@pytest.fixture
def poll(monkeypatch):
    async def pages(scope, receive, send):
        await send({"status": PASSED_ON})
        await send({"body": b""})

    monkeypatch.setattr(rounds, "SECONDS", 0)
    application = rounds.Rounds(pages)

    async def ask(visitor, stamp, path):
        cookie = "; ".join(f"{name}={each.value}" for name, each in visitor.client.cookies.items())
        headers = {"host": "testserver", "cookie": cookie, "hx-request": "1", "live-stamp": stamp}
        fields = [(name.encode(), text.encode()) for name, text in headers.items()]
        path, _, query = path.partition("?")
        scope = {"method": "GET", "path": path, "query_string": query.encode(), "headers": fields}
        sent = asyncio.Queue()
        await application(scope, None, sent.put)
        return sent.get_nowait()["status"], sent.get_nowait()["body"].decode()

    async def together(visitors, stamps, paths):
        stamps, paths = stamps or ["old"] * len(visitors), paths or [APP] * len(visitors)
        answers = await asyncio.gather(*map(ask, visitors, stamps, paths))
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})  # None is left on.
        return answers

    yield lambda *visitors, stamps=None, paths=None: asyncio.run(together(visitors, stamps, paths))
    application._thread.shutdown()


def watcher(yard, name, role, **user):
    (visitor := Visitor(yard, name, role, **user)).get(APP)
    return visitor


def test_a_page_is_drawn_once_for_a_role_and_each_gets_their_own_token(yard, poll):
    ann, bob = (watcher(yard, name, Role.OPERATOR) for name in ("ann", "bob"))
    viewer, drawn = watcher(yard, "viewer", Role.VIEWER), []

    def note(template, **_):
        drawn.append(template.name)

    template_rendered.connect(note)
    (_, hers), (_, his), (_, plain) = poll(ann, bob, viewer)
    assert (drawn.count("stacks/head.html"), drawn.count("graph/stack_tab.html")) == (2, 1)
    assert "CREATE_COMPLETE" in plain
    assert "<form" not in plain
    bob.client.handler.enforce_csrf_checks = True
    for page, status in ((hers, 403), (his, 302)):
        [token] = set(re.findall(r'csrfmiddlewaretoken" value="(\w+)', page))
        assert (
            bob.client.post(f"{APP}protect/", {"csrfmiddlewaretoken": token}).status_code == status
        )


def fail(yard):
    yard.simulate(faults=[{"call": "create", "kind": "server", "effect": "refuse"}])
    job = yard.attempt(hot({"more": server("more")}), allow_data_loss=True)
    assert yard.stack().failed
    return job


def begin(yard):
    return yard.submit(yard.request(two_tier(2)))


@pytest.mark.slow
@pytest.mark.parametrize("change", [None, fail, begin])
def test_together_each_role_gets_of_every_live_page_what_it_gets_alone(
    yard, poll, monkeypatch, change
):
    monkeypatch.setattr(timezone, "now", lambda now=timezone.now(): now)  # noqa: B008
    monkeypatch.setattr("project.jobs.views.time", SimpleNamespace(time=lambda: 0))
    yard = Yard("furnished")
    root = Visitor(yard, "root", None, is_superuser=True)
    everyone = [root, *(Visitor(yard, role.word, role) for role in reversed(Role))]
    things = furnish(yard, everyone[-1]) | {"network": yard.network.name}
    if change:
        things["job"] = change(yard).pk
    yard.network.stacks.update(protected=True)  # Which only an admin is offered to lift.
    for each in everyone:
        each.get(reverse("stacks", args=[yard.network]))

    def without_tokens(answers):
        return [(status, re.sub(r'token" value="\w+', "", page)) for status, page in answers]

    live, differing = set(), set()
    for name, (role, _, arguments) in PAGES.items():
        path = reverse(name, args=[things[key] for key in ("network", *arguments.split())])
        path += "?old=1&new=2"
        if role and poll(root, paths=[path])[0][0] == 200:
            alone = without_tokens(poll(each, paths=[path])[0] for each in everyone)
            assert without_tokens(poll(*everyone, paths=[path] * 4)) == alone, name
            live.add(name)
            differing |= {name} if len(set(alone)) > 1 else set()
    assert differing >= {"stack", "stack-events", "node", "plan", "batch"}
    assert ("job" in differing) == (change is begin)
    assert live >= LIVE, LIVE - live


def test_only_those_who_are_behind_get_the_page(yard, poll, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda now=timezone.now(): now)  # noqa: B008
    ann, bob = (watcher(yard, name, Role.VIEWER) for name in ("ann", "bob"))
    new = ann.response.context["stamp"]
    for stamps in ([new, new], [new, "old"], ["old", new]):
        statuses = [status for status, _ in poll(ann, bob, stamps=stamps)]
        assert statuses == [204 if each == new else 200 for each in stamps]


def test_whoever_loses_access_gets_nothing_from_the_next_round(yard, poll):
    stays = watcher(yard, "stays", Role.ADMIN)
    losses = (
        lambda gone: gone.user.memberships.all().delete(),
        lambda gone: gone.user.memberships.update(role=Role.VIEWER),
        lambda gone: Session.objects.filter(pk=gone.client.session.session_key).delete(),
        lambda gone: Session.objects.filter(pk=gone.client.session.session_key).update(
            expire_date=timezone.now()
        ),
        lambda gone: User.objects.filter(pk=gone.user.pk).update(is_active=False),
        lambda gone: User.objects.filter(pk=gone.user.pk).update(password="another"),
    )
    for n, lose in enumerate(losses):
        gone = watcher(yard, f"gone{n}", Role.ADMIN)
        assert "Protect" in poll(stays, gone)[1][1]
        lose(gone)
        for _ in range(2):
            (_, kept), (_, lost) = poll(stays, gone)
            assert "Protect" in kept
            assert "Protect" not in lost, n


def test_what_is_not_a_live_page_of_theirs_is_left_to_django(yard, poll):
    admin, former = watcher(yard, "ann", Role.ADMIN), watcher(yard, "bob", None, is_superuser=True)
    outsider = watcher(Yard("other"), "outsider", Role.ADMIN)
    assert [status for status, _ in poll(admin, former, outsider)] == [200, 200, PASSED_ON]
    User.objects.update(is_superuser=False)
    assert poll(former) == [(PASSED_ON, "")]
    for path in ("/n/test/members/", "/n/test/stacks/none/", "/account/tokens/", "/nowhere"):
        assert poll(admin, paths=[path]) == [(PASSED_ON, "")]


def test_a_call_to_the_api_takes_no_turn(yard, poll, monkeypatch):
    admin, looked_up = watcher(yard, "ann", Role.ADMIN), []
    monkeypatch.setattr(rounds, "viewers", lambda *given: looked_up.append(given))
    assert poll(admin, paths=["/api/v1/networks/test/stacks"]) == [(PASSED_ON, "")]
    assert looked_up == []


def test_a_slow_page_holds_up_no_other(yard, poll, monkeypatch):
    ann, hold = watcher(yard, "ann", Role.VIEWER), rounds.Rounds._hold
    other_is_drawn, waits = threading.Event(), []

    def slow_at_app(self, page, polls):
        if page.path == APP:
            waits.append(other_is_drawn.wait(10))
        hold(self, page, polls)
        other_is_drawn.set()

    monkeypatch.setattr(rounds.Rounds, "_hold", slow_at_app)
    monkeypatch.setattr(rounds, "LONGEST_TURN", 0.01)
    statuses = [status for status, _ in poll(ann, ann, paths=[APP, "/n/test/jobs/"])]
    assert (statuses, waits) == ([200, 200], [True])
