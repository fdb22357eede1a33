"""A provider's settings, and where they let a connection go."""

import socket
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from nodes.drivers.contract import DriverError, Thing
from nodes.drivers.kinds import Server
from nodes.reach.cloud import CloudDriver
from nodes.reach.settings import CloudSettings
from nodes.ssh.client import HostKeyChanged
from stacks.signals import listener
from tests.reach.test_plans import JUMP
from tests.reach.test_user_data import KEY


class Cloud(CloudDriver):
    def __init__(self, facts=None, **settings):
        super().__init__("", CloudSettings(**settings))
        self.handlers = {"server": SimpleNamespace(read=lambda _: {"a": Thing("a", facts=facts)})}

    offers = console = None


@pytest.fixture
def port(monkeypatch):
    """Stands for a node's port 22, at 127.0.0.1 alone."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setattr("nodes.reach.cloud.SSH_PORT", server.getsockname()[1])
        yield server.getsockname()[1]


@pytest.mark.parametrize(
    "settings",
    [
        {"jump_host": "jump.test"},
        JUMP | {"jump_private_key": "hunter2"},
        JUMP | {"jump_host_key": JUMP["jump_private_key"]},
        {"ssh_source": "office"},
        {"signal_url": "http://signals.test/$(id)"},
        {"signal_url": "signals.test"},
    ],
)
def test_a_wrong_setting_is_refused_without_repeating_a_secret(settings):
    with pytest.raises(ValidationError) as refusal:
        CloudSettings(**settings)
    assert "hunter2" not in str(refusal.value)
    assert "BEGIN" not in str(refusal.value)


def test_the_host_is_dialled_only_where_a_site_administrator_allowed_it(port):
    facts = {"address": "127.0.0.1"}
    jump = JUMP | {"jump_host": "127.0.0.1", "jump_port": port}
    for driver in (Cloud(facts), Cloud(facts, **jump)):
        with pytest.raises(DriverError, match="site administrator"):
            driver.dial("a")
    with Cloud(facts, allow_host=True).dial("a") as connection:
        assert connection.getpeername() == ("127.0.0.1", port)


@pytest.mark.parametrize(
    ("facts", "settings", "tried"),
    [
        ({"floating_address": "f", "public_address": "p"}, {}, ["f", "p"]),
        ({"floating_address": "f"}, {"private_route": True}, ["f", "private"]),
        ({}, {}, ["private"]),
        ({"public_address": "p"}, JUMP, ["private", "p"]),
    ],
)
def test_addresses_are_tried_in_order(monkeypatch, facts, settings, tried):
    def refuse(_, address):
        asked.append(address)
        raise ConnectionRefusedError

    asked = []
    monkeypatch.setattr(CloudDriver, "_connect", refuse)
    with pytest.raises(DriverError, match="No answer on"):
        Cloud(facts | {"address": "private"}, **settings).dial("a")
    assert asked == tried


def test_the_management_user_can_be_turned_off():
    spec = Server(name="a", image="b", flavor="c", management_key=KEY, user_data="#!/bin/sh")
    assert KEY in Cloud().user_data(spec)
    assert Cloud(management_user=False).user_data(spec) == "#!/bin/sh"


def test_the_site_and_no_provider_says_where_the_listener_binds(cloud, settings):
    cloud.provider.settings["signal_url"] = "http://127.0.0.3:8701"
    cloud.provider.save()
    settings.SIGNAL_HOSTS = {"127.0.0.2"}
    assert listener._hosts() == {"127.0.0.1", "127.0.0.2"}


def test_a_jump_hosts_changed_key_is_no_passing_fault(sshd):
    gate = sshd.host()
    driver = Cloud({"address": gate.address}, **JUMP | {"jump_host": gate.address})
    with pytest.raises(HostKeyChanged, match=r"jump host .* host key has changed"):
        driver.dial("a")
