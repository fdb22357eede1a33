"""The language alone, without the engine, gives the answers recorded from a real Heat."""

import json
from pathlib import Path

import pytest

from project.documents.diagnostics import Refusal
from stacks.language.bundle import gather
from stacks.language.check import check
from stacks.language.context import Context
from stacks.language.program import load
from stacks.language.values import revealed
from tests.language.walker import SCHEMAS, marked_outputs

CASES = sorted(
    file.parent
    for file in (Path(__file__).parents[1] / "heat_answers").glob("*/template.yaml")
    if "RandomString" not in file.read_text()  # That type is the engine's.
)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_language_answers_as_heat_did(case):
    expected = json.loads((case / "expected.json").read_text())
    files = {str(file.relative_to(case)): file.read_bytes() for file in case.rglob("*.*")}
    program = load(gather("template.yaml", files.keys() & {"env.yaml"}, files.get), SCHEMAS)
    findings = check(program, expected["parameters"], Context())
    if "rejected" in expected:
        with pytest.raises(Refusal):
            marked_outputs(program, expected["parameters"])
        return
    assert [str(each) for each in findings if each.blocks] == []
    answer = revealed(marked_outputs(program, expected["parameters"]))
    assert json.dumps(answer, sort_keys=True) == json.dumps(expected["outputs"], sort_keys=True)
