"""Drivers that are reached as a cloud is, over the simulator and over real containers."""

import dataclasses
import email
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

from nodes.drivers import DRIVERS, Entry
from nodes.drivers.containers.driver import Containers
from nodes.drivers.contract import DriverError
from nodes.drivers.simulator.driver import Simulator
from nodes.reach.cloud import CloudDriver
from nodes.reach.cloud_init import KEYS_BEGIN, KEYS_END
from nodes.reach.settings import CloudSettings

# The containers driver makes this user by itself, which no cloud does.
FORGET_USER = """#cloud-boothook
#!/bin/sh
userdel -r stackyard
sed -i /^stackyard/d /etc/sudoers.d/*
"""


def use(yard, monkeypatch, driver, **settings):
    monkeypatch.setitem(DRIVERS, "cloud", Entry("Cloud", f"{__name__}.{driver.__name__}"))
    yard.provider = yard.network.providers.create(name="cloud", driver="cloud", settings=settings)


def configure(yard, **settings):
    yard.provider.settings |= settings
    yard.provider.save()


class SimulatedSettings(CloudSettings, Simulator.settings_class):
    answer_signals: bool = False


class SimulatedCloud(CloudDriver, Simulator):
    """Its nodes never boot, and their made-up addresses are never dialled."""

    settings_class = SimulatedSettings

    def __init__(self, account, settings):
        Simulator.__init__(self, account, settings)
        CloudDriver.__init__(self, account, settings)

    def console(self, server_id):
        return ""

    def dial(self, server_id):
        raise DriverError("No answer.", passing=True)


class ContainerSettings(CloudSettings, Containers.settings_class):
    console_shows: str = ""


class CloudServers:
    """Hands a node nothing but user data, and keeps its host key to itself."""

    def __init__(self, servers, user_data):
        self._servers = servers
        self._user_data = user_data

    def __getattr__(self, name):
        return getattr(self._servers, name)

    def create(self, spec, marker):
        parts = [MIMEText(FORGET_USER), email.message_from_string(self._user_data(spec))]
        bare = {"management_key": None, "authorized_keys": ()}
        bare["user_data"] = MIMEMultipart(_subparts=parts).as_string()
        return _without_key(self._servers.create(spec.model_copy(update=bare), marker))

    def update(self, thing_id, spec):
        return _without_key(self._servers.update(thing_id, spec))

    def read(self, ids):
        return {key: _without_key(thing) for key, thing in self._servers.read(ids).items()}


def _without_key(thing):
    facts = {name: fact for name, fact in thing.facts.items() if name != "host_key"}
    return dataclasses.replace(thing, facts=facts)


class ContainerCloud(CloudDriver, Containers):
    settings_class = ContainerSettings

    def __init__(self, account, settings):
        Containers.__init__(self, account, settings)
        CloudDriver.__init__(self, account, settings)
        self._servers = self.handlers["server"]
        self.handlers = {**self.handlers, "server": CloudServers(self._servers, self.user_data)}

    def real_host_key(self, server_id):
        return self._servers.read([server_id])[server_id].facts["host_key"]

    def console(self, server_id):
        shown = self.reach.console_shows
        return Containers.boot(self, server_id).log + (
            shown and f"{KEYS_BEGIN}\n{shown}\n{KEYS_END}"
        )
