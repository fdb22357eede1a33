"""Existing machines, from the browser to real sshd hosts."""

import pytest
from playwright.sync_api import expect

from nodes.ssh.keys import fingerprint
from tests.browser.steps import delete, deploy, follow, press, reaches, upload
from tests.labs.site import Site

pytestmark = pytest.mark.slow

TEMPLATE = """\
heat_template_version: 2021-04-16
resources:
  app:
    type: OS::Nova::Server
    properties:
      image: debian
      flavor: m1.tiny
      user_data_format: RAW
      user_data: "#!/bin/sh\\nhostname >/deployed"
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def add(page, sshd, source, *, leasable=False):
    page.goto("/n/default/nodes/")
    follow(page, "Add existing machines")
    page.get_by_label("Machines", exact=True).fill(source)
    press(page, "Preview")
    page.get_by_label("Private key", exact=True).fill(sshd.key.private)
    page.get_by_label("Stacks may lease them").set_checked(leasable)
    press(page, "Add machines")
    expect(page.locator("main")).to_contain_text("Signed in as ops@")


def open_sign_in(page, name):
    page.goto("/n/default/nodes/")
    follow(page, name)
    follow(page, "Sign-in")


def test_a_stack_leases_a_machine_behind_a_jump_host(page, site, sshd, tmp_path):
    gate, host = sshd.host(), sshd.host("inner", hidden=True)
    config = f"Host inner\n HostName {host.address}\n User ops\n ProxyJump {gate.address}"
    add(page, sshd, config, leasable=True)
    (template := tmp_path / "app.yaml").write_text(TEMPLATE)
    upload(page, template)
    deploy(page, "app", "servers")
    reaches(page, "CREATE_COMPLETE")
    delete(page)
    assert host.path("/deployed").read_text() == "inner\n"
    open_sign_in(page, "inner")
    expect(page.locator("#lease")).to_contain_text("not wiped")
    press(page, "Release")
    expect(page.locator("#lease")).to_have_text("None")


def test_a_changed_host_key_is_refused_and_then_accepted(page, site, sshd):
    host = sshd.host()
    add(page, sshd, f"web ops@{host.address}")
    host.change_key()
    open_sign_in(page, "web")
    press(page, "Test sign-in")
    expect(page.locator("main")).to_contain_text("Its host key has changed")
    expect(page.locator("pre")).to_have_text(fingerprint(host.host_key))
    assert "Accepted publickey" not in host.process.output
    press(page, "Accept this key")
    expect(page.locator("#tested")).to_contain_text("succeeded")
    shown = site.api("GET", "networks/default/machines/web").json()
    assert (shown["host_key"], shown["new_host_key"]) == (fingerprint(host.host_key), "")
