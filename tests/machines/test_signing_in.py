import dataclasses
import subprocess

import pytest
from django.core.exceptions import PermissionDenied

from nodes.machines import actions
from nodes.machines.importing import Import
from nodes.machines.models import THIS_MACHINE, Login, Machine
from nodes.machines.reports import login_report
from nodes.ssh import keys
from project.errors import Refused
from tests.fixtures.machines import add, sign_in
from tests.labs import needs


def tried(yard, *nodes):
    return yard.finish(actions.try_logins(yard.access, nodes)).error


def report(node):
    return login_report(actions.login_of(node))


def keygen(*arguments):
    subprocess.run([needs.program("ssh-keygen"), "-q", *map(str, arguments)], check=True)


def test_adding_a_machine_pins_and_measures_it_and_changes_nothing(yard, sshd):
    host = sshd.host(port=2222)
    before = host.changed_files()
    given = Import(source=f"web {host.address}:2222", **sign_in([host], pinned=False))
    _, [node] = actions.add(yard.access, given)
    assert tried(yard, node) == ""
    assert report(node)["host_key"] == keys.fingerprint(host.host_key)
    assert Machine.objects.get().ram > 100
    assert host.changed_files() == before


@pytest.mark.parametrize("changed", ["machine", "jump"])
def test_a_changed_key_is_refused_until_an_admin_accepts_that_very_key(yard, sshd, changed):
    hosts = {"jump": sshd.host(), "machine": sshd.host(hidden=True)}
    [node] = add(yard, [hosts["machine"]], jump=hosts["jump"], pinned=False)
    assert tried(yard, node) == ""
    old = keys.fingerprint(hosts[changed].host_key)
    hosts[changed].change_key()
    new = keys.fingerprint(hosts[changed].host_key)
    for _ in range(2):
        assert f"host key has changed. It is now {new}" in tried(yard, node)
    assert "Accepted publickey" not in hosts[changed].process.output
    with pytest.raises(Refused, match="no new key with that fingerprint"):
        actions.accept_key(yard.access, node, old)
    actions.accept_key(yard.access, node, new)
    assert tried(yard, node) == ""


def test_a_hidden_machine_answers_only_through_its_jump_host(yard, sshd):
    jump, [node] = sshd.host(), add(yard, [sshd.host(hidden=True)])
    assert "No answer on 198.19." in tried(yard, node)
    actions.amend_login(yard.access, node, {"jump": f"guest@{jump.address}"})
    assert tried(yard, node) == ""


def test_a_hashed_known_hosts_is_pinned_before_any_contact(yard, sshd, tmp_path):
    host, other = sshd.hosts(2, port=2200)
    (file := tmp_path / "known").write_text(host.known_hosts.replace(host.host_key, other.host_key))
    keygen("-Hf", file)
    [node] = add(yard, [host], known_hosts=file.read_text())
    assert "host key has changed" in tried(yard, node)


@pytest.mark.parametrize("kind", [("ed25519", "-a", 1), ("ecdsa", "-m", "PEM")])
def test_a_key_with_a_passphrase_and_a_certificate_signs_in(yard, sshd, tmp_path, kind):
    key, authority, host = tmp_path / "id", tmp_path / "ca", sshd.host()
    authority.touch(0o600)
    authority.write_text(sshd.authority.private)
    keygen("-t", *kind, "-N", "open sesame", "-f", key)
    keygen("-s", authority, "-I", "test", "-n", "ops", f"{key}.pub")
    text = key.read_text().replace("\n", "\r\n")
    for passphrase, fault in (("", "needs its passphrase"), ("no", "passphrase is wrong")):
        with pytest.raises(Refused, match=fault):
            add(yard, [host], private_key=text, passphrase=passphrase)
    [node] = add(yard, [host], private_key=text, passphrase="open sesame")
    assert "refused the key" in tried(yard, node)
    certificate = (tmp_path / "id-cert.pub").read_text()
    actions.amend_login(yard.access, node, {"certificate": certificate})
    assert tried(yard, node) == ""


@pytest.mark.parametrize(
    "given",
    [
        {"source": "127.0.0.1"},
        {"source": "localhost"},
        {"source": "[::1]:22"},
        {"source": "192.0.2.1", "jump": "127.0.0.1"},
    ],
)
def test_only_a_site_administrator_adds_this_machine(yard, given):
    asked = Import(user="ops", key="default", **given)
    with pytest.raises(PermissionDenied):
        actions.add(dataclasses.replace(yard.access, is_site_admin=False), asked)
    _, [node] = actions.add(yard.access, asked)
    assert node.image == ("" if "jump" in given else THIS_MACHINE)


def test_a_name_that_leads_here_is_refused_when_it_is_dialled(yard, sshd):
    host = sshd.host(local=True)
    [node] = add(yard, [host])
    Login.objects.update(allow_host=False)
    assert "only a site administrator" in tried(yard, node)
    assert "Connection" not in host.process.output
