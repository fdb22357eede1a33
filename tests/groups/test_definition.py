import json
import shutil
import subprocess

import pytest
import yaml

from nodes.groups import actions, exporting, importing, inventory, layers
from project.documents.diagnostics import Refusal
from project.errors import Conflict, Refused
from tests.fixtures.templates import PUBLIC_KEYS
from tests.fixtures.yard import Yard
from tests.pages.visitor import file

HEAD = "stackyard_network: 1\n"
CLOUD = {"access_key_id": "AKIAEXAMPLE", "secret_access_key": "hunter2-cloud"}


def load(yard, text, how=importing.apply):
    return how(yard.access, importing.read("net.yaml", text.encode()))


@pytest.fixture
def exported(yard, put):
    put(yard.network, "db: {password: hunter2-db, port: 5432}\nmotd: |\n  Grüße\n  all\n")
    put("web", "users: [{name: a, password: hunter2-a}]")
    put(yard.provider, "zone: a")
    actions.add(yard.access, "site", holds=["web"])
    yard.provider.aliases.create(what="image", pattern="ami-*", target="debian")
    yard.provider.images.create(name="mine", reference="img-1")
    yard.network.key_pairs.create(name="ann", public_key=PUBLIC_KEYS[0])
    return exporting.export(yard.access)


def test_a_copy_exports_the_same_text_and_asks_for_the_secrets(exported):
    copy = Yard("copy")
    assert load(copy, exported, importing.preview) == load(copy, exported) != []
    assert exporting.export(copy.access) == exported
    assert load(copy, exported) == []
    settings = layers.of_network(copy.network)
    assert (settings.unset, settings.values["db"]) == (["db.password"], {"port": 5432})


def test_no_secret_leaves_and_none_is_blanked(yard, exported, put):
    cloud = yard.network.providers.create(name="cloud", driver="aws", settings=CLOUD)
    text = exporting.export(yard.access)
    assert "hunter2" not in text
    assert "PRIVATE" not in text
    assert load(yard, text) == []
    assert load(yard, text.replace("AKIAEXAMPLE", "AKIAOTHER")) != []
    cloud.refresh_from_db()
    assert cloud.settings == CLOUD | {"access_key_id": "AKIAOTHER"}
    load(yard, HEAD + "settings: {other: 1}")
    assert layers.of_network(yard.network).values == {"db": {"password": "hunter2-db"}, "other": 1}
    assert "provider cloud: skip, since it needs its secret" in "".join(load(Yard("copy"), text))


def test_a_fault_anywhere_changes_nothing(yard, exported):
    for text, words in {
        "groups: {web: {holds: [site]}}": "circle",
        "groups: {web: {holds: [sitte]}}": 'Did you mean "site"',
        "groups: {all: {}}": "every node",
        "groups: {web: {hold: []}}": "net.yaml:3:16: error: groups.web.hold",
        "providers: {simulator: {driver: aws}}": "cannot change",
        "providers: {new: {driver: simulator, options: {nope: 1}}}": "provider new: nope",
        "keys: {k: nonsense}": "key k",
        "provisioning: {nope: 1}": "nope",
    }.items():
        with pytest.raises((Refused, Refusal), match=words):
            load(yard, f"{HEAD}settings: {{a: 1}}\n{text}")
        assert exporting.export(yard.access) == exported


def test_nodes_get_their_groups_and_settings_back(yard, add, put):
    node = add("web1", "b", "a")
    put(node, "x: 1")
    text = exporting.export(yard.access)
    actions.set_groups(yard.access, node, [])
    put(node, "")
    assert load(yard, text) == ["node web1: put in b, a", "node web1: add x: 1"]
    assert "web1: skip, since this network has no such node" in load(Yard("copy"), text)[-1]


def test_only_what_was_previewed_is_imported(yard, put):
    definition = importing.read("n", f"{HEAD}settings: {{a: 1}}".encode())
    shown = importing.preview(yard.access, definition)
    put(yard.network, "b: 2")
    with pytest.raises(Conflict):
        importing.apply(yard.access, definition, shown)


def test_the_page_previews_and_then_imports(yard, admin):
    text = f"{HEAD}settings:\r\n  password: 0777\r\n".encode("utf-16")
    assert "add password" in admin.post("settings/import/", {"file": file("n.yaml", text)})
    assert layers.of_network(yard.network).values == {}
    ticket = {"ticket": admin.response.context["ticket"]}
    assert "n.yaml is imported" in admin.post("settings/import/apply/", ticket)
    assert layers.of_network(yard.network).values == {"password": "0777"}
    assert "has lapsed" in admin.post("settings/import/apply/", ticket)


@pytest.fixture
def hosts(yard, add, put):
    add("web[1:3]", "web", address="10.0.0.1", user="ann")
    add("db"), add("db", provider="far"), add("lent", "web", status="leased")
    actions.add(yard.access, "site", holds=["web"])
    put("site", "password: hunter2\ngreeting: '{{ 6 * 7 }}'")


def test_the_inventory(yard, hosts):
    everything = inventory.as_json(yard.access)["all"]
    assert len(everything["hosts"]) == 3
    assert everything["hosts"]["web_1_3_"] == {
        "ansible_host": "10.0.0.1",
        "ansible_user": "ann",
        "greeting": {"__ansible_unsafe": "{{ 6 * 7 }}"},
    }
    assert "password: hunter2" in inventory.as_yaml(yard.access, ["web"], reveal=True)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ansible-inventory"), reason="Ansible is not installed.")
def test_ansible_reads_the_inventory(yard, hosts, tmp_path):
    (tmp_path / "i.yaml").write_text(inventory.as_yaml(yard.access))
    (tmp_path / "i.json").write_text(json.dumps(inventory.as_json(yard.access)))

    def run(*command):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, cwd=tmp_path, check=True, **options).stdout

    for name in ("i.yaml", "i.json"):
        listed = yaml.safe_load(run("ansible-inventory", "-i", name, "--list"))
        assert (listed["site"]["children"], listed["web"]["hosts"]) == (["web"], ["web_1_3_"])
        assert len(listed["ungrouped"]["hosts"]) == 2
        said = run("ansible", "site", "-i", name, "-clocal", "-mdebug", "-amsg={{greeting}}")
        assert "{{ 6 * 7 }}" in said


def test_existing_machines_travel_with_their_way_in(yard):
    machine = "{name: box, address: 192.0.2.9, port: 2222, user: ann, jump: 'bob@192.0.2.1:22'}"
    text = f"{HEAD}machines: [{machine}]\nprovisioning: {{run_lists: {{web: [a.sh]}}}}"
    assert load(yard, text, importing.preview) != []
    assert not yard.network.nodes.exists()
    load(yard, text)
    assert inventory.as_json(yard.access)["all"]["hosts"]["box"] == {
        "ansible_host": "192.0.2.9",
        "ansible_port": 2222,
        "ansible_user": "ann",
        "ansible_ssh_common_args": "-o ProxyJump=bob@192.0.2.1:22",
    }
    copy, exported = Yard("copy"), exporting.export(yard.access)
    load(copy, exported)
    assert exporting.export(copy.access) == exported


def test_a_machine_that_is_in_no_group_joins_none_in_a_copy(yard):
    load(yard, f"{HEAD}machines: [{{name: box, address: 192.0.2.9, user: ann}}]")
    actions.set_groups(yard.access, yard.network.nodes.get(), [])
    load(copy := Yard("copy"), exporting.export(yard.access))
    assert not copy.network.nodes.get().memberships.exists()
