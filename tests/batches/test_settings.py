"""What scripts, playbooks and manifests get of a node's settings."""

import pytest

from nodes.batches.commands import Command, Script
from nodes.groups import actions, importing, texts

PLAYBOOK = """\
- hosts: all
  gather_facts: false
  tasks: [{copy: {dest: /root/made, content: "{{ db.port }} {{ db.password }}"}}]
"""
MANIFEST = """file { '/root/made': content => "${lookup('db.port')} ${lookup('db.password')}" }"""
SECRET = 'hünter"2\\x'


@pytest.fixture
def host(yard, hosts):
    text = f"db: {{port: 5432, password: '{SECRET}'}}"
    actions.set_settings(yard.access, yard.network, texts.read_layer("s.yaml", text.encode()))
    return hosts[0]


def test_a_secret_in_a_map_is_masked_when_echoed(host, run):
    printed = run(Script(text='echo "$db"; echo "$db_password"'), "a").of["a"].stdout
    assert printed.count("******") == 2 and "nter" not in printed


def test_a_secret_without_a_value_stops_a_script_but_no_command(yard, hosts, run):
    text = b"stackyard_network: 1\nsettings: {db: {password: !secret '******'}}"
    importing.apply(yard.access, importing.read("network.yaml", text))
    assert "without a value: db.password." in run(Script(text="touch /root/ran"), "a").error
    assert not hosts[0].path("/root/ran").exists()
    assert run(Command(command="true"), "a").status == "succeeded"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "text", "foretold"),
    [("ansible", PLAYBOOK, "changed=1"), ("puppet", MANIFEST, "(noop)")],
    ids=["playbook", "manifest"],
)
def test_a_dry_run_changes_nothing_and_the_real_one_does(host, run, tool, text, foretold):
    dry = run(Script(text=text, tool=tool, dry_run=True), "a").of["a"]
    assert (dry.status, host.path("/root/made").exists()) == ("succeeded", False), dry.stderr
    assert foretold in dry.stdout and "nter" not in dry.stdout
    assert run(Script(text=text, tool=tool), "a").error == ""
    assert host.path("/root/made").read_text() == f"5432 {SECRET}"
