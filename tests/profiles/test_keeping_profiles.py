import json

import pytest
from django.core.management import call_command
from django.db import connection

from nodes.groups import exporting
from nodes.groups import importing as definitions
from nodes.profiles import actions, importing, options, reports
from nodes.profiles.resolving import recipe_for
from project.documents.diagnostics import Refusal
from project.errors import Conflict, Refused
from project.networks.models import Role
from tests.fixtures.yard import Yard
from tests.pages.visitor import Visitor
from tests.profiles.conftest import FILE


def recipe(yard, name="web", **overrides):
    return recipe_for(yard.network, name, "node", overrides)[1]


def test_values_are_merged_deeply_and_say_where_they_came_from(yard, imported):
    values = reports.profile(yard.network, "web")["values"]
    shown = {each["name"]: (each["value"], each["from"]) for each in values}
    assert shown["flavor"] == ("m1.medium", "web")
    assert (shown["tags.team"], shown["tags.tier"]) == (("ops", "base"), ("front", "web"))
    made = recipe(yard, size="m1.large", tag={"team": None}, ssh_username=None)
    assert (made.flavor, made.tags, made.user) == ("m1.large", {"tier": "front"}, "")


def test_what_has_no_effect_is_told_with_its_line(imported):
    told = [(each.position.line, each.message.split()[1]) for each in imported.diagnostics]
    assert told == [(7, "ssh_key_file"), (8, "password")]


@pytest.mark.parametrize(
    ("given", "fields"),
    [
        (
            {"ssh_keyname": "a", "location": "b", "size": 2},
            {"key": "a", "region": "b", "flavor": "2"},
        ),
        ({"securitygroup": "a, b", "securitygroupid": ["c"]}, {"security_groups": ["a", "b", "c"]}),
        ({"networks": [{"fixed": ["a"]}], "nics": [{"net-id": "b"}]}, {"networks": ["a", "b"]}),
        (
            {
                "network_interfaces": [
                    {"DeviceIndex": 0, "SourceDestCheck": True, "SubnetId": "s"}
                ],
                "auto_ip": False,
            },
            {"subnets": ["s"]},
        ),
        ({"ssh_username": "root", "script": "/etc/passwd", "minion": {"master": "m"}}, {}),
    ],
)
def test_salts_spellings_are_understood(given, fields):
    assert options.recipe_fields(given) == fields


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("b:\n  userdata_file: /etc/passwd", 3, "reads no file"),
        ("b:\n  networks:\n  - floating: [public]", 3, "cannot be honoured"),
        (f"b:\n  key: {'aB3/' * 10}", 3, "belong to the provider"),
        ("b:\n  imgae: x", 3, 'Did you mean "image"'),
        ("b:\n  image: 22.10", 3, "quotes"),
        ("b:\n  size: x\n  flavor: y", 4, "Another option sets flavor"),
        ("b:\n  extends: nobody", 3, 'no profile "nobody"'),
        ("b:\n  extends: c\nc:\n  extends: b", 3, "b → c → b"),
        ("include: [more]", 2, "no other file"),
        ("a b: {}", 2, "cannot name a profile"),
    ],
)
def test_one_fault_keeps_the_whole_file_out(yard, text, line, words):
    with pytest.raises(Refusal, match=words) as refusal:
        importing.apply(yard.access, "f", f"a: {{image: x}}\n{text}".encode())
    assert refusal.value.diagnostics[0].position.line == line
    assert not yard.network.profiles.exists()


def test_a_preview_stores_nothing_and_binds_the_import(yard):
    data = FILE.read_text().replace("\n", "\r\n").encode("utf-16")
    shown = importing.preview(yard.access, "f", data).changes
    assert shown == importing.preview(yard.access, "f", FILE.read_bytes()).changes
    assert not yard.network.profiles.exists()
    actions.save(yard.access, "web", "", {})
    with pytest.raises(Conflict):
        importing.apply(yard.access, "f", data, shown)
    importing.apply(yard.access, "f", data)
    assert importing.preview(yard.access, "f", data).changes == []


def test_a_chain_may_be_deeper_than_pythons_stack(yard):
    chain = {f"p{n}": {"extends": f"p{n + 1}"} for n in range(2000)} | {"p2000": {"image": "deep"}}
    importing.apply(yard.access, "f", json.dumps(chain).encode())
    assert recipe(yard, "p0").image == "deep"
    assert {each["image"] for each in reports.profiles(yard.network)} == {"deep"}
    with pytest.raises(Refused, match="circle"):
        actions.save(yard.access, "p2000", "p0", {})
    with pytest.raises(Refused, match="extend it: p0"):
        actions.remove(yard.access, "p1")
    actions.remove(yard.access, "p0")
    assert yard.network.profiles.count() == 2000


def test_secrets_are_kept_and_never_shown(yard, imported):
    shown = reports.profile(yard.network, "web")
    actions.save(yard.access, "web", "base", shown["options"])
    assert "correct-horse" in recipe(yard).user_data
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM profiles_profile")
        everything = str([cursor.fetchall(), shown, imported, exporting.export(yard.access)])
    assert "correct-horse" not in everything
    assert "hunter2" not in everything


def test_profiles_travel_with_the_definition(yard, imported):
    text, other = exporting.export(yard.access), Yard("other")
    definition = definitions.read("f", text.encode())
    assert definitions.preview(yard.access, definition) == []
    definitions.apply(other.access, definition)
    assert exporting.export(other.access) == text
    with pytest.raises(Refused, match="needs its secret user_data"):
        recipe(other)
    assert recipe(other, user_data="true").flavor == "m1.medium"


def test_the_command_changes_only_what_it_names(yard, imported):
    words = "set web --image other --unset size --network test"
    call_command("profile", *words.split())
    made = recipe(yard)
    assert (made.image, made.flavor, made.groups) == ("other", "m1.small", ["web"])
    assert "correct-horse" in made.user_data


def test_a_stale_edit_is_refused(yard):
    person, form = Visitor(yard, "ada", Role.OPERATOR), {"name": "web", "version": 0}
    person.post("profiles/-/new/", form)
    assert "already" in person.post("profiles/-/new/", form)
    person.get("profiles/web/edit/")
    assert 'name="version" value="1"' in person.html
    importing.apply(yard.access, "f", b"web: {image: theirs}")
    assert "Somebody has changed" in person.post(data={"image": "ours", "version": 1})
    assert recipe(yard).image == "theirs"
    person.post(data={"image": "ours", "version": 2})
    assert recipe(yard).image == "ours"


def test_disks_stop_a_launch_and_not_the_import(yard):
    text = b"""
web: {file_transport: scp, del_all_vol_on_destroy: true}
db: {extends: web, volumes: [{size: 5, device: /dev/sdf}], spot_config: {spot_price: 0.2}}
bare: {extends: db, volumes: [], spot_config: null}
"""
    told = importing.apply(yard.access, "f", text).diagnostics
    assert any("db: It cannot be launched while it has volumes" in each.message for each in told)
    assert recipe(yard, "bare") == recipe(yard, "web")
    with pytest.raises(Refused, match="volumes cannot be honoured"):
        recipe(yard, "db")
    definition = definitions.read("f", exporting.export(yard.access).encode())
    assert definitions.preview(yard.access, definition) == []
    actions.amend(yard.access, "db", None, {}, ["volumes", "spot_config"])
    assert recipe(yard, "db") == recipe(yard, "web")


def test_a_profile_with_imported_disks_can_be_changed_but_none_gains_any(yard):
    importing.apply(yard.access, "f", b"db: {volumes: [{size: 5, passphrase: word}]}")
    disks = yard.network.profiles.get().options["volumes"]
    actions.amend(yard.access, "db", None, {"flavor": "x"}, [])
    shown = reports.profile(yard.network, "db")["options"]
    saved = actions.save(yard.access, "db", "", shown | {"image": "y"})
    assert saved.options == {"flavor": "x", "image": "y", "volumes": disks}
    with pytest.raises(Refused, match="swap cannot be honoured"):
        actions.save(yard.access, "db", "", shown | {"swap": 1})


@pytest.mark.parametrize("way", ["import", "definition", "form", "command"])
def test_names_and_tags_are_taken_as_typed(yard, tmp_path, way):
    text = (
        "{size: 010, public: yes, tag: {cost: 0123, at: 12:30, backup: no, on: a, '011': 1},"
        " nics: [{DeviceIndex: 0, net-id: 07, AssociatePublicIpAddress: yes}], auto_ip: no}"
    )
    both = f"{{010: {text}, web: {{extends: 010}}}}"
    if way == "import":
        importing.apply(yard.access, "f", both.encode())
    elif way == "definition":
        data = f"stackyard_network: 1\nprofiles: {both}".encode()
        definitions.apply(yard.access, definitions.read("f", data))
    elif way == "form":
        form = {"name": "web", "version": 0, "more": text}
        Visitor(yard, "ada", Role.OPERATOR).post("profiles/-/new/", form)
    else:
        (file := tmp_path / "f").write_text(text)
        call_command("profile", "set", "web", "--options", str(file), "--network", "test")
    made = recipe(yard)
    assert (made.flavor, made.networks, made.public) == ("010", ["07"], True)
    assert made.tags == {"cost": "0123", "at": "12:30", "backup": "no", "on": "a", "011": "1"}
