"""Every public TOSCA file is checked, and those that are supported are deployed and deleted."""

from pathlib import Path

import pytest

from project.documents.diagnostics import Refusal
from stacks.checking import findings
from stacks.language.program import load
from stacks.resources import SCHEMAS
from tests.tosca.public import bundle_for, entries, needs_corpus

pytestmark = [needs_corpus, pytest.mark.slow]
WRONG_BY_THE_SPECIFICATION = {
    "test_attributes_inheritance.yaml": '"test": The value must be a whole number.',
}
STAND_INS = {"integer": 1, "scalar-unit.size": "1 GB", "boolean": True}


def checked(entry):
    try:
        return findings(load(bundle_for(entry), SCHEMAS), {}, None)
    except Refusal as refusal:
        return refusal.diagnostics


def test_no_file_causes_an_exception_and_no_valid_one_gets_an_error():
    errors = {}
    for entry in entries():
        found = [each.message for each in checked(entry) if each.severity == "error"]
        if found and entry["valid"]:
            errors[Path(entry["path"]).name] = found[0]
    assert errors == WRONG_BY_THE_SPECIFICATION


def stand_in(name, declared):
    parameter = declared.parameter
    if parameter.choices:
        return parameter.choices[0]
    if "location" in name:
        return f"/dev/vd{'c' if name.endswith('2') else 'b'}"
    return STAND_INS.get(declared.rule.primitive, "word")


def test_those_that_are_supported_deploy_and_delete_on_the_simulator(yard):
    deployed, failed = 0, {}
    for number, entry in enumerate(each for each in entries() if each["valid"]):
        if any(each.blocks for each in checked(entry)):
            continue
        bundle = bundle_for(entry)
        inputs = load(bundle, SCHEMAS).library.tosca[0].topology.inputs
        given = {n: stand_in(n, each) for n, each in inputs.items() if each.parameter.required}
        given |= {n: v for n, v in (entry["parameters"] or {}).items() if n in inputs}
        job = yard.attempt(bundle, given, name=f"s{number}")
        if job.status == "succeeded":
            deployed += 1
            assert yard.actions(bundle, given, name=f"s{number}") == {}
        else:
            failed[Path(entry["path"]).name] = job.error
        assert yard.delete(f"s{number}").status == "succeeded"
        assert yard.things() == {}
    assert failed == {}
    assert deployed >= 40
