import pytest

from project.errors import Refused


def exporter(text, name="shared"):
    return {
        "Resources": {"Handle": {"Type": "AWS::CloudFormation::WaitConditionHandle"}},
        "Outputs": {"Out": {"Value": text, "Export": {"Name": name}}},
    }


IMPORTER = exporter("") | {"Outputs": {"In": {"Value": {"Fn::ImportValue": "shared"}}}}


def test_an_export_in_use_can_neither_change_nor_go(yard):
    yard.deploy(exporter("one"), name="base")
    assert yard.deploy(IMPORTER) == {"In": "one"}
    assert (
        "cannot change while it is imported by app"
        in yard.attempt(exporter("two"), name="base").error
    )
    assert "cannot go" in yard.attempt(exporter("one", "other"), name="base").error
    with pytest.raises(Refused, match="imported by app"):
        yard.delete("base")
    yard.deploy(exporter("one"), name="base")
    yard.delete()
    yard.deploy(exporter("two"), name="base")
    assert yard.delete("base").status == "succeeded"
    assert not yard.network.exports.exists()


def test_a_name_is_exported_once_in_a_network(yard):
    yard.deploy(exporter("one"), name="base")
    assert 'base already exports "shared"' in yard.attempt(exporter("two")).error


def test_another_networks_exports_cannot_be_imported(yard):
    yard.deploy(exporter("one"), name="base")
    assert "shared" in type(yard)("other").attempt(IMPORTER).error


def test_an_import_waits_for_an_exporter_that_is_changing(yard):
    yard.deploy(exporter("one"), name="base")
    yard.submit(yard.request(exporter("two"), name="base"))
    assert "is changing" in yard.attempt(IMPORTER).error
    assert not yard.network.stacks.filter(name="app").exists()
