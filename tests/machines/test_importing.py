import pytest

from nodes.groups.layers import settings_of
from nodes.machines import actions, definition, formats
from nodes.machines.importing import Import
from nodes.machines.models import JumpHost
from nodes.models import Node
from project.errors import Refused
from tests.fixtures.yard import Yard

LIST = "# Ours\nweb ops@192.0.2.1:2222\n192.0.2.2 db\n[2001:db8::1]:23\nMail.example.org\n"
CONFIG = """\
Include ~/.ssh/more
Host web db
    HostName %h.example.org
    IdentityFile ~/.ssh/id
Host db
    Port=2200
    ProxyJump Gate
Host Gate
    HostName 192.0.2.9
    User guard
Match exec "touch /ran"
    User nobody
Host * !web
    User ops
"""
INI = """\
[web]
web[01:02] colour=red
[db]
db-[a:b]:2200 ansible_user=dba ansible_password=hunter2
[site:children]
web
db
[site:vars]
ansible_user=ops
ansible_ssh_common_args='-o ProxyCommand="ssh -W %h:%p -q guard@gate"'
colour=blue
[all:vars]
ansible_user=nobody
workers=4
"""
YAML = """\
all:
  vars: {ansible_user: nobody, workers: 4}
  children:
    site:
      vars: {ansible_user: ops, ansible_ssh_common_args: -J guard@gate, colour: blue}
      children:
        web:
          hosts:
            web[01:02]: {colour: red}
        db:
          hosts:
            db-[a:b]:2200: {ansible_user: dba, ansible_password: hunter2}
"""


def places(text):
    return {each.name: (*each.place, each.jump) for each in formats.read(text).entries}


def add(yard, source):
    return actions.add(yard.access, Import(source=source, user="ops", key="default"))


def test_a_list_has_a_machine_a_line():
    assert places(LIST) == {
        "web": ("192.0.2.1", 2222, "ops", None),
        "db": ("192.0.2.2", None, "", None),
        "2001-db8--1-23": ("2001:db8::1", 23, "", None),
        "mail.example.org": ("mail.example.org", None, "", None),
    }


def test_a_config_is_read_as_ssh_would_and_the_rest_is_said_by_line():
    assert places(CONFIG) == {
        "web": ("web.example.org", None, "", None),
        "db": ("db.example.org", 2200, "ops", ("192.0.2.9", None, "guard")),
        "Gate": ("192.0.2.9", None, "guard", None),
    }
    notes = [note.split()[1:3] for note in formats.read(CONFIG).notes]
    assert notes == [["1:", "Include"], ["4:", "IdentityFile"], ["11:", "Match"]]


@pytest.mark.parametrize(
    "text",
    [
        "all:\n  hosts:\n    101:\n      {ansible_host: 192.0.2.1, ansible_port: 23}",
        "101:23 ansible_host=192.0.2.1",
        "Host 101\n HostName 192.0.2.1\n Port 23\nHost *\n ProxyJump 101",
    ],
)
def test_an_alias_need_not_be_a_host_name(text):
    assert places(text) == {"101": ("192.0.2.1", 23, "", None)}


@pytest.mark.parametrize("text", [LIST, CONFIG, INI, YAML])
def test_a_file_from_windows_reads_the_same(text):
    assert formats.read("\ufeff" + text.replace("\n", "\r\n")) == formats.read(text)


@pytest.mark.parametrize("text", [INI, YAML])
def test_an_inventory_brings_its_groups_and_variables(yard, text):
    found, nodes = add(yard, text)
    assert [(str(x.asset.login), x.asset.login.via) for x in nodes] == [
        (each, "guard@gate:22")
        for each in ("ops@web01:22", "ops@web02:22", "dba@db-a:2200", "dba@db-b:2200")
    ]
    merged = settings_of(nodes)
    assert [merged[node.id].values for node in nodes[1:3]] == [
        {"workers": 4, "colour": colour} for colour in ("red", "blue")
    ]
    assert "ansible_password has no effect here" in str(found.notes)
    assert "hunter2" not in str(found.report())
    again, nodes = add(yard, text)
    assert (nodes, str(again.notes).count("it is there already")) == ([], 4)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("a 192.0.2.1\na 192.0.2.2", 'Line 2: Another machine of servers is called "a"'),
        ("192.0.2.1\n192.0.2.2:70000", 'Line 2: "70000" is not a port'),
        ("192.0.2.1 192.0.2.2", "Line 1: A line has one machine"),
        ("192.0.2.256", "is not an address"),
        ("[web]\n101", 'Line 2: "101" is not an address'),
        ("Host a\n ProxyJump 101", 'Line 2: "101" is not an address'),
        ("-oProxyCommand", "is not an address"),
        ("Host a\n ProxyCommand nc %h %p", "Line 2: Stackyard runs no ProxyCommand"),
        ("Host a\n ProxyJump b\nHost b\n ProxyJump c", "makes a chain"),
        ("a\n[x:children]\ny\n[y:children]\nx", "make a circle"),
        ("a ansible_host={{ip}}", "Line 1: ansible_host is a template"),
        ("a[0:999999999999]b[0:999999]", "1,000 machines at most"),
        ("all:\n  hosts: [a]", "Line 2: An inventory has a map here"),
        ("# nothing", "names no machine"),
    ],
)
def test_a_fault_is_named_and_nothing_is_added(yard, text, fault):
    with pytest.raises(Refused, match=fault):
        add(yard, text)
    assert not Node.objects.exists()
    assert not yard.network.providers.filter(driver="servers").exists()


def test_a_definition_carries_machines_to_another_network(yard):
    add(yard, INI)
    dumped, other = definition.dump(yard.network), Yard("other")
    assert len(definition.load(other.access, dumped)) == 4
    assert (definition.dump(other.network), definition.load(other.access, dumped)) == (dumped, [])


def test_an_import_keeps_a_jump_hosts_key_that_was_pinned_while_it_read(yard, monkeypatch):
    given, read = {"user": "ops", "key": "default", "jump": "198.51.100.1"}, formats.read
    actions.add(yard.access, Import(source="192.0.2.1", **given))
    pin = JumpHost.objects.update
    monkeypatch.setattr(formats, "read", lambda *text: pin(host_key="pinned") and read(*text))
    actions.add(yard.access, Import(source="192.0.2.2", **given))
    assert JumpHost.objects.get().host_key == "pinned"
