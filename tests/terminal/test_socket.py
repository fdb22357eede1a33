"""The WebSocket, on a real uvicorn in a thread, and a real sshd."""

import json
import re
import socket
import threading
import uuid
from contextlib import ExitStack, suppress

import pytest
import uvicorn
from django.contrib.auth.models import User
from websockets.exceptions import ConnectionClosedOK, InvalidStatus
from websockets.sync.client import connect

from nodes.machines.actions import accept_key
from nodes.models import Asset, HostKey, Node
from nodes.ssh.keys import fingerprint
from nodes.terminal import line, relay, websocket
from project.asgi import application
from project.networks.models import Role
from tests.fixtures.machines import add
from tests.fixtures.templates import server
from tests.fixtures.yard import Yard, hot
from tests.labs.processes import wait_until
from tests.pages.visitor import Visitor


class Tab:
    """What the page's script does."""

    def __init__(self, socket):
        self.socket, self.screen, self.room, self.closed = socket, bytearray(), 0, None

    def take(self, show=True, timeout=30):
        frame = self.socket.recv(timeout)
        if isinstance(frame, str):
            note = json.loads(frame)
            self.room += note.get("room", 0)
            self.closed = note.get("closed")
        else:
            self.screen += frame
            if show:
                with suppress(ConnectionClosedOK):  # A browser drops it, and reads what is left.
                    self.socket.send(json.dumps({"shown": len(frame)}))

    def type(self, data):
        while data:
            while not self.room:
                assert not self.closed
                self.take()
            count = min(self.room, len(data), 32768)
            self.socket.send(data[:count])
            self.room, data = self.room - count, data[count:]

    def sees(self, pattern):
        while not (found := re.search(pattern, self.screen[-100_000:])):
            assert not self.closed
            self.take()
        return found

    def ready(self):
        self.type(b"echo ready$((1+1))\n")
        self.sees(b"ready2")
        return self

    def why(self):
        while not self.closed:
            self.take(show=False)
        return self.closed


@pytest.fixture(scope="module")
def port():
    config = uvicorn.Config(application, lifespan="off", log_config=None, ws="websockets-sansio")
    web = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=web.run, args=[[listener]])
        thread.start()
        yield listener.getsockname()[1]
        web.should_exit = True
        thread.join()


@pytest.fixture
def host(sshd):
    return sshd.host()


@pytest.fixture
def node(yard, host):
    return add(yard, [host])[0]


@pytest.fixture
def operator(yard):
    return Visitor(yard, "operator", Role.OPERATOR)


@pytest.fixture
def tab(port, operator, monkeypatch):
    monkeypatch.setattr(websocket, "CHECK_SECONDS", 0.05)

    def tab(node, visitor=operator, query="", site=f"127.0.0.1:{port}", origin="", page="terminal"):
        cookie = visitor.client.cookies["stackyard_session"].value if visitor else "none"
        opened = connect(
            f"ws://{site}/n/test/nodes/{node.id}/{page}/?{query}",
            sock=socket.create_connection(("127.0.0.1", port)),
            origin=f"http://{site}" if origin == "" else origin,
            additional_headers={"Cookie": f"stackyard_session={cookie}"},
            max_queue=None,
        )
        return Tab(tabs.enter_context(opened))

    with ExitStack() as tabs:
        yield tab
    wait_until(
        lambda: not any("terminal" in each.name for each in threading.enumerate()), "threads"
    )


def audited(yard):
    records = yard.network.audit_records.filter(action__startswith="terminal.").order_by("id")
    return [(each.actor, each.action, each.detail) for each in records]


def test_a_shell_has_the_size_of_the_window_and_is_audited(tab, node, yard):
    shell = tab(node, query="columns=100&rows=30")
    shell.type(b"stty size; echo $TERM\n")
    shell.sees(b"30 100\r\nxterm-256color")
    shell.socket.send(json.dumps({"size": {"columns": 61, "rows": 17}}))
    shell.type(b"stty size; printf '\\377\\0'; exit 3\n")
    assert shell.why() == "The shell ended with status 3."
    assert b"17 61\r\n\xff\0" in shell.screen
    opened, closed = audited(yard)
    assert opened == ("operator", "terminal.open", "As ops.")
    assert closed[1] == "terminal.close"
    assert closed[2].endswith("The shell ended with status 3.")


def test_leaving_ends_the_program_on_the_node(tab, node, host, yard):
    shell = tab(node)
    shell.type(b"sh -c 'echo pid$$.; exec sleep 600'\n")
    process = host.path(f"/proc/{int(shell.sees(rb'pid([0-9]+)[.]')[1])}")
    assert process.exists()
    shell.socket.close()
    wait_until(lambda: not process.exists() and len(audited(yard)) == 2, "the hang-up")
    assert audited(yard)[1][2].endswith("The browser left.")


def test_output_waits_for_the_browser_and_ctrl_c_gets_past_it(tab, node):
    shell = tab(node).ready()
    shell.type(b"yes\n")
    while len(shell.screen) < relay.MOST_UNSHOWN:
        shell.take(show=False)
    with pytest.raises(TimeoutError):
        while len(shell.screen) < 2 * relay.MOST_UNSHOWN:
            shell.take(show=False, timeout=0.3)
    shell.type(b"\x03")
    shell.socket.send(json.dumps({"shown": len(shell.screen)}))
    shell.sees(rb"\$ $")
    assert len(shell.screen) < 1_000_000


def test_a_long_paste_that_is_echoed_arrives_whole(tab, node, host):
    paste = b"".join(b"%099d\n" % number for number in range(40_000))
    shell = tab(node)
    shell.type(b"stty -echo; echo go$((1+1)); tee /tmp/pasted; exit\n")
    shell.sees(b"go2")
    shell.type(paste + b"\x04")
    shell.sees(b"39999\r\n")
    assert shell.why() == "The shell ended."
    assert host.path("/tmp/pasted").read_bytes() == paste


@pytest.mark.parametrize(
    "frame",
    ["{", '{"size": {"rows": 0}}', '{"shown": -1}', '{"other": 1}', bytes(200_000)],
    ids=len,
)
def test_a_garbled_frame_closes_it(tab, node, frame):
    shell = tab(node)
    shell.socket.send(frame)
    assert shell.why() == relay.GARBLED


def test_only_the_dashboards_own_origin_is_let_in(tab, port, settings):
    nothing, site = Node(id=uuid.uuid4()), "yard.example"
    settings.SITE_URL, settings.ALLOWED_HOSTS = f"https://{site}", [site, "127.0.0.1"]
    for way in ({}, {"site": site, "origin": f"https://{site}"}, {"origin": f"https://{site}"}):
        assert "gone" in tab(nothing, **way).why()
    for way in (
        *({"origin": each} for each in (None, "null", "http://127.0.0.1", "http://else.example")),
        *({"site": site, "origin": each} for each in (f"http://{site}", f"https://{site}:8443")),
        {"site": "else.example"},
        {"page": "nothing"},
    ):
        with pytest.raises(InvalidStatus, match="403"):
            tab(nothing, **way)


def test_each_refusal_says_why(tab, yard, operator):
    yard.deploy(hot({"web": server("web")}))
    node = Node.objects.get()
    assert "signed out" in tab(node, None).why()
    assert "needs the role operator" in tab(node, Visitor(yard, "viewer", Role.VIEWER)).why()
    assert "not a member" in tab(node, Visitor(Yard("other"), "other", Role.ADMIN)).why()
    assert tab(node, query="rows=many").why() == relay.GARBLED
    assert "is simulated" in tab(node).why()
    assert "is simulated" in operator.get(f"nodes/{node.id}/terminal/")
    assert audited(yard) == []


def change_password(visitor):
    visitor.user.set_password("another")
    visitor.user.save()


LOSSES = {
    "sign-out": (lambda visitor: visitor.client.logout(), "signed out"),
    "password": (change_password, "signed out"),
    "inactive": (lambda _: User.objects.update(is_active=False), "signed out"),
    "role": (lambda visitor: visitor.user.memberships.update(role=Role.VIEWER), "needs the role"),
    "member": (lambda visitor: visitor.user.memberships.all().delete(), "not a member"),
    "stopped": (lambda _: Node.objects.update(status="stopped"), "is stopped"),
    "destroyed": (lambda _: Asset.objects.all().delete(), "is gone"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_it_closes_when_the_right_or_the_node_is_lost(tab, node, operator, yard, loss):
    lose, words = LOSSES[loss]
    shell = tab(node).ready()
    lose(operator)
    assert words in shell.why()
    assert words in audited(yard)[-1][2]


def test_the_number_of_terminals_is_bounded(tab, node, yard, monkeypatch):
    monkeypatch.setattr(websocket, "MOST_FOR_ONE_USER", 1)
    monkeypatch.setattr(websocket, "MOST_TERMINALS", 2)
    second, third = (Visitor(yard, name, Role.OPERATOR) for name in ("second", "third"))
    first = tab(node).ready()
    assert "Close one" in tab(node).why()
    tab(node, second).ready()
    assert "Try again later" in tab(node, third).why()
    first.type(b"exit\n")
    first.why()
    tab(node, third).ready()


def test_a_host_key_is_pinned_and_a_changed_one_refused(tab, host, yard):
    (node,) = add(yard, [host], pinned=False)
    shell = tab(node).ready()
    assert HostKey.objects.get(proven=True).key.split()[:2] == host.host_key.split()[:2]
    host.stop()
    assert "connection to the node was lost" in shell.why()
    assert "refused" in tab(node).why()
    host.change_key()
    assert "host key has changed" in tab(node).why()
    assert [action for _, action, _ in audited(yard)[2:]] == ["terminal.fail"] * 2
    accept_key(yard.access, node, fingerprint(host.host_key))
    tab(node).ready()


def test_a_node_behind_a_jump_host_has_one_too(tab, sshd, host, yard):
    (node,) = add(yard, [sshd.host("inner", hidden=True)], jump=host, pinned=False)
    tab(node).ready().sees(b"ops@inner")
    host.change_key()
    assert "An admin can accept it" in tab(node).why()
    accept_key(yard.access, node, fingerprint(host.host_key))
    tab(node).ready()


def test_a_node_that_falls_silent_is_given_up(tab, node, monkeypatch):
    monkeypatch.setattr(line, "PING_SECONDS", 0.05)
    shell = tab(node).ready()
    monkeypatch.setattr(line, "ANSWER_SECONDS", 0.5)
    shell.type(b"kill -STOP $PPID\n")
    assert "connection to the node was lost" in shell.why()
