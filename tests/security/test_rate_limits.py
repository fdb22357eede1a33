"""Guessing and flooding are limited, and cost nobody else their way in."""

import threading
import time
import uuid
from contextlib import ExitStack
from http.client import HTTPConnection
from itertools import count
from socket import create_connection

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from project.networks import invitations, sign_in, throttle, tokens
from project.networks.models import Role
from stacks.signals import crowding, inbox, listener
from tests.fixtures.listener import call_listener
from tests.fixtures.yard import hot
from tests.labs.processes import free_port, wait_until
from tests.security.routes import LISTENER

STRANGER, OWNER = "203.0.113.9", "198.51.100.7"


@pytest.fixture(autouse=True)
def _small_allowances(monkeypatch):
    monkeypatch.setattr(throttle, "dead_links", throttle.Allowance(3))
    monkeypatch.setattr(crowding, "misses", throttle.Allowance(3))
    monkeypatch.setattr(crowding, "calls", throttle.Allowance(5))


@pytest.fixture
def ada(db):
    return User.objects.create_user("ada", password="right")


def outcome(address, password="right", name="ada", browser=None):
    browser = browser or Client()
    page = browser.post("/sign-in/", {"login": name, "password": password}, REMOTE_ADDR=address)
    browser.cookies.pop("stackyard_session", None)
    return "in" if page.status_code == 302 else "limited" if "Too many" in page.text else "wrong"


def test_wrong_passwords_stop_the_guesser_alone(ada):
    assert outcome(STRANGER, browser=(neighbour := Client())) == "in"
    guesses = [outcome(STRANGER, "guess", name) for name in ("ada", "ADA", "Ada") * 2]
    assert guesses == ["wrong"] * 5 + ["limited"]
    assert outcome(STRANGER) == "limited"
    assert outcome(OWNER) == outcome(STRANGER, browser=neighbour) == "in"


def test_one_address_cannot_try_many_accounts_and_an_ipv6_network_is_one(ada):
    guesses = [outcome(f"2001:db8::{n}", "guess", f"user{n}") for n in range(11)]
    assert guesses == ["wrong"] * 10 + ["limited"]


def test_many_addresses_cannot_try_one_account_or_shut_out_its_browser_or_link(ada, monkeypatch):
    monkeypatch.setitem(throttle.WRONG_PASSWORDS, "account", "3/h/key")
    User.objects.create_user("eve", password="right")
    own, eves = Client(), Client()
    assert outcome(OWNER, browser=own) == outcome(STRANGER, name="eve", browser=eves) == "in"
    assert [outcome(f"203.0.113.{n}", "guess") for n in range(4)] == ["wrong"] * 3 + ["limited"]
    assert outcome(STRANGER, browser=eves) == "limited"
    assert outcome(OWNER, browser=own) == "in"
    assert Client().post(sign_in.link_for(ada)).url == "/"


def test_a_guesser_who_waits_meets_the_hourly_limit(ada, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    guesses = []
    for _ in range(21):
        guesses.append(outcome(STRANGER, "guess"))
        now += 100
    assert guesses == ["wrong"] * 20 + ["limited"]


def test_a_known_browser_cannot_guess_freely_and_right_passwords_do_not_count(ada):
    browser = Client()
    assert {outcome(OWNER, browser=browser) for _ in range(7)} == {"in"}
    assert [outcome(OWNER, "guess", browser=browser) for _ in range(6)][-2:] == ["wrong", "limited"]


@pytest.mark.parametrize("page", ["sign-in", "join"])
def test_dead_links_are_limited_and_a_live_one_still_works(yard, ada, page):
    stranger = Client(REMOTE_ADDR=STRANGER)
    assert [stranger.get(f"/{page}/{n}/").status_code for n in range(4)] == [410] * 3 + [429]
    assert Client(REMOTE_ADDR=OWNER).get(f"/{page}/0/").status_code == 410
    links = {
        "sign-in": sign_in.link_for(ada),
        "join": invitations.create(yard.access, Role.VIEWER)[1],
    }
    assert stranger.get(links[page], HTTP_HOST="testserver").status_code == 200


def test_an_allowance_comes_back(monkeypatch):
    monkeypatch.setattr(throttle, "time", type("Clock", (), {"monotonic": count(0, 25).__next__}))
    allowance = throttle.Allowance(1)
    assert [allowance.take("a") for _ in range(3)] == [True, False, True]


def test_a_wrong_token_or_access_key_costs_one_read_and_shuts_nobody_out(ada, client):
    signed = "AWS4-HMAC-SHA256 Credential=SYAKNONE/20270101/r/cloudformation/aws4_request, "
    signed += f"SignedHeaders=host;x-amz-date, Signature={'0' * 64}"
    wrong = [("/api/v1/tokens", "Bearer sy_wrong", 401), ("/cloudformation/", signed, 403)]
    for path, header, status in wrong * 20:
        with CaptureQueriesContext(connection) as queries:
            assert client.post(path, headers={"Authorization": header}).status_code == status
        assert [each["sql"].split()[0] for each in queries] == ["SELECT"]
    right = {"Authorization": f"Bearer {tokens.create(ada)}"}
    assert client.get("/api/v1/tokens", headers=right).status_code == 200


@pytest.fixture
def handle(yard):
    yard.deploy(hot())
    handles = yard.stack().signal_handles
    return handles.create(id=uuid.uuid4(), path="handle", token_digest=inbox.digest("right"))


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        *((method, path.replace("*", "no"), status) for (method, path), status in LISTENER.items()),
        ("GET", "/signals/right", 404),
        ("PUT", "/scale/right", 404),
    ],
)
def test_the_listener_limits_misses_and_still_takes_a_signal(handle, method, path, status):
    assert [call_listener(method, path)[0] for _ in range(4)] == [status] * 3 + [429]
    assert call_listener(method, path, address=OWNER)[0] == status
    assert call_listener("PUT", "/signals/right")[0] == 200
    assert handle.signals.count() == 1


def test_a_right_url_is_limited_for_the_address_that_floods_it(handle):
    statuses = [
        call_listener("PUT", "/signals/right", headers={b"x-auth-token": b"%d" % n})[0]
        for n in range(6)
    ]
    assert statuses == [200] * 5 + [429]
    assert call_listener("PUT", "/signals", headers={b"x-auth-token": b"right"})[0] == 429
    assert call_listener("PUT", "/signals/right", address=OWNER)[0] == 200


def test_a_signal_does_not_wait_for_the_slow_lane(handle):
    crowding.slow_lane.submit((free := threading.Event()).wait, 30)
    while crowding.misses.take(STRANGER):
        pass
    flood = threading.Thread(
        target=call_listener, args=("PUT", "/signals/right", b"", {}, STRANGER)
    )
    flood.start()
    assert call_listener("PUT", "/signals/right")[0] == 200
    assert (flood.is_alive(), handle.signals.count()) == (True, 1)
    free.set()
    flood.join()
    assert handle.signals.count() == 2


def test_idle_connections_keep_no_signal_out(handle, settings, monkeypatch):
    monkeypatch.setattr(crowding, "MOST_CONNECTIONS", 5)
    settings.SIGNAL_PORT, stop = free_port(), threading.Event()
    where = ("127.0.0.1", settings.SIGNAL_PORT)
    (thread := threading.Thread(target=listener.serve, args=[stop])).start()
    with ExitStack() as held:
        held.callback(thread.join)
        held.callback(stop.set)
        node = HTTPConnection(*where, timeout=30)
        held.callback(node.close)
        wait_until(lambda: connects(node), "the listener")
        idle = [
            held.enter_context(create_connection(where, 30, ("127.0.0.2", 0))) for _ in range(9)
        ]
        assert idle[0].recv(1) == b""
        node.request("PUT", "/signals/right")
        assert node.getresponse().status == 200


def connects(client):
    try:
        client.connect()
    except ConnectionRefusedError:
        return False
    return True
