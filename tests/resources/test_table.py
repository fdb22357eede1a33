"""What holds for every type."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from project.documents.diagnostics import Findings, Refusal, Severity
from stacks.language.bundle import gather
from stacks.language.check import check
from stacks.language.context import Context
from stacks.language.program import load
from stacks.resources import SCHEMAS, TYPES
from stacks.resources.base import MAIN, Instance, Invalid, Made, NotYet
from tests.resources.cases import NOWHERE, planned
from tests.resources.corpus import needs_corpus, read, rows

ROOT = Path(__file__).parents[2]
WITH_THINGS = [name for name, each in TYPES.items() if each.kind]


@pytest.mark.parametrize("name", WITH_THINGS)
def test_a_type_answers_each_attribute_of_a_thing_of_which_only_the_id_is_known(name):
    it = Instance(TYPES[name], "id", "name", {}, NOWHERE, made={MAIN: Made("outside", {}, {})})
    assert it.type.answer(it)[1].keys() == it.type.schema.attributes.keys()


@pytest.mark.parametrize("name", WITH_THINGS)
def test_every_source_is_a_property(name):
    assert set(TYPES[name].sources.values()) <= TYPES[name].schema.properties.keys()


def test_importing_the_types_loads_neither_django_nor_paramiko():
    code = "import sys, stacks.resources; print({'django.db', 'paramiko'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def mistakes_in(path):
    program = load(gather(path, [], read), SCHEMAS)
    yield from (d.message for d in check(program, {}, Context()) if d.severity is Severity.ERROR)
    for definition in program.rehearse({}, Context(), Findings()).resources.values():
        try:
            with suppress(Refusal, NotYet):
                if definition.type in WITH_THINGS and definition.resolve().external_id is None:
                    planned(definition)
        except Invalid as invalid:
            if not invalid.unsupported:
                yield str(invalid)


@needs_corpus
def test_no_valid_public_template_with_these_types_is_called_wrong():
    paths = [row["path"] for row in rows() if row["valid"] and {*row["types"]} & {*WITH_THINGS}]
    assert len(paths) > 100
    assert [(path, mistake) for path in paths for mistake in mistakes_in(path)] == []
