"""Each translation equals heat-translator's, but for the differences that docs/tosca.md lists."""

import posixpath

import pytest
import yaml

from stacks.language.program import load
from stacks.resources import SCHEMAS
from tests.tosca.public import CORPUS, bundle_for, entries, needs_corpus

pytestmark = needs_corpus
PAIRS = [
    pytest.param(entry, [each for each in entry["cases"] if each["test"] == test], id=test)
    for entry in entries()
    for test in dict.fromkeys(c["test"] for c in entry.get("cases") or () if c["expected_hot"])
]
ADDED = ("_security_group", "_stop_config", "_stop_deploy", "_delete_config", "_delete_deploy")
NOT_NEUTRONS = ("management", "anti_spoofing_protection")


def read(file):
    return yaml.safe_load((CORPUS / file).read_text())


def mended(value):
    """heat-translator's value, with its faults put right."""
    if isinstance(value, list):
        return [mended(each) for each in value]
    if not isinstance(value, dict):
        return value
    if value.get("get_attr", [])[1:] == ["networks", "private", 0]:
        return {"get_attr": [value["get_attr"][0], "first_address"]}
    if list(value) == ["get_input"]:
        return {"get_param": value["get_input"]}
    if list(value) == ["get_file"] and "://" not in value["get_file"]:
        return {"get_file": posixpath.normpath(value["get_file"])}
    return {key: mended(each) for key, each in value.items()}


def expected_resource(name, theirs, ours):
    kind, properties = theirs["type"], mended(theirs.get("properties", {}))
    given = ours.get("properties", {})
    if given.get("image") == {"get_param": f"{name}_image"}:
        properties["image"] = given["image"]
    if kind == "OS::Nova::Server" and "security_groups" in given:
        properties["security_groups"] = ["default", {"get_resource": f"{name}_security_group"}]
    if "elasticsearch_server" in properties.get("servers", ()):  # Required, but not as a host.
        kind = "OS::Heat::SoftwareDeployment"
        properties["server"] = properties.pop("servers")["logstash_server"]
    if kind == "OS::Heat::AutoScalingGroup":  # Parameters are passed to the members.
        properties["resource"] |= {k: v for k, v in given["resource"].items() if k == "properties"}
    return kind, {key: each for key, each in properties.items() if key not in NOT_NEUTRONS}


def ancestors(resources, name):
    found, waiting = set(), [name]
    for each in waiting:
        new = set(resources[each].get("depends_on", ())) - found
        found |= new
        waiting += new
    return found


def by_ends(resources):
    """Attachments under their server and volume, since heat-translator numbers them."""
    return {
        f"{each['properties']['instance_uuid']} {each['properties']['volume_id']}"
        if each["type"] == "OS::Cinder::VolumeAttachment"
        else name: each
        for name, each in resources.items()
    }


def compare_resources(theirs, ours):
    theirs, ours = by_ends(theirs), by_ends(ours)
    assert {name for name in ours if not name.endswith(ADDED)} == set(theirs)
    for name, entry in theirs.items():
        own = ours[name]
        assert (own["type"], own.get("properties", {})) == expected_resource(name, entry, own)
        wanted = set(entry.get("depends_on", ()))
        assert wanted <= ancestors(ours, name)
        for extra in set(own.get("depends_on", ())) - wanted:
            assert extra.endswith(("_connect_deploy", "_install_roles_deploy")), name


def compare_parameters(theirs, ours):
    assert {name for name in ours if not name.endswith("_image")} == set(theirs)
    for name, entry in theirs.items():
        own = ours[name]
        if own.get("hidden"):
            entry.pop("default", None)
        assert (own["type"], str(own.get("default"))) == (entry["type"], str(entry.get("default")))
        assert own.get("constraints") == entry.get("constraints")
        assert own.get("description", "").split() == entry.get("description", "").split()


def compare(translation, expected_files):
    ours, *nested = map(yaml.safe_load, translation.files.values())
    theirs, *their_nested = map(read, expected_files)
    compare_parameters(theirs["parameters"], ours["parameters"])
    compare_resources(theirs["resources"], ours["resources"])
    assert {name: each["value"] for name, each in ours["outputs"].items()} == {
        name: mended(each["value"]) for name, each in theirs["outputs"].items()
    }
    for own, other in zip(nested, their_nested, strict=True):
        members = {n: r for n, r in other["resources"].items() if r["type"] != "OS::Neutron::Net"}
        compare_resources(members, own["resources"])


@pytest.mark.parametrize(("entry", "alternatives"), PAIRS)
def test_the_translation_is_heat_translators(entry, alternatives):
    program = load(bundle_for(entry), SCHEMAS)
    last = alternatives[-1]  # They differ only in how attachments are numbered.
    translation = program.translate(last["parameters"])
    if blocking := [each for each in translation.diagnostics if each.blocks]:
        assert "etsi_nfv" in entry["path"]
        for each in blocking:
            assert each.severity == "unsupported"
            assert "nfv" in each.message or "custom." in each.message
        pytest.skip("The types of ETSI NFV are unsupported, so nothing is compared.")
    compare(translation, last["expected_hot"])
