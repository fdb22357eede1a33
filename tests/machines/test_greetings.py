"""A login that prints before each command, as an `echo` in .bashrc does."""

import pytest

from nodes.batches.actions import submit
from nodes.batches.commands import Command, Script
from nodes.batches.facts import GatherFacts
from nodes.batches.files import Download
from nodes.batches.models import Facts, Fetched
from nodes.control import errands, rebooting
from nodes.models import BootLog
from tests.control.acting import succeed
from tests.fixtures.yard import hot
from tests.machines.test_leases import COUNT, offer, server

GREETING = "Welcome to web\nNo news."


@pytest.fixture
def host(yard, sshd):
    offer(yard, [host := sshd.host("web")])
    host.path("/home/ops/.bashrc").write_text(f"printf '{GREETING}'\n")
    return host


def printed(yard, errand):
    return succeed(yard, submit(yard.access, errand, ["web"])).results.get().stdout


def test_only_a_command_shows_it(yard, host):
    assert printed(yard, Command(command="echo hi")) == f"{GREETING}hi\n"
    assert printed(yard, Script(text="#!/bin/sh\necho hi")) == "hi\n"


def test_facts_and_files_come_without_it(yard, host):
    printed(yard, GatherFacts())
    assert Facts.objects.get().values["os"].startswith("Debian")
    printed(yard, Download(path="/etc/hosts"))
    assert bytes(Fetched.objects.get().data) == host.path("/etc/hosts").read_bytes()


def test_a_reboot_is_seen(yard, host, monkeypatch):
    # The lab's hosts are this machine, so a file stands for the boot.
    monkeypatch.setattr(rebooting, "STAMP", "echo boots; cat /tmp/boots | wc -l")
    monkeypatch.setattr(rebooting, "REBOOT", "echo >>/tmp/boots")
    monkeypatch.setattr(rebooting, "RETURN_SECONDS", 5)
    assert printed(yard, errands.Reboot()) == "Rebooted.\n"


def test_the_user_data_of_a_lease_is_seen_to_succeed(yard, host):
    yard.deploy(hot({"app": server(user_data=COUNT, user_data_format="RAW")}))
    assert BootLog.objects.values_list("status", flat=True).get() == "succeeded"
