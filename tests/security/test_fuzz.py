"""A spoilt file is read or clearly refused. FUZZ_EXAMPLES asks for a longer run, on new files."""

import os

import pytest
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

from project.documents.diagnostics import Refusal
from project.errors import Refused
from tests.fixtures.yard import Yard, bundle_of
from tests.security.readers import READERS, corpus

LONGER = int(os.environ.get("FUZZ_EXAMPLES", 0))


@pytest.fixture
def access(db):
    return Yard().access


def said_of(reader, access, bundle):
    """Raises anything but a refusal, and fails for words that could not be shown or stored."""
    try:
        said = str(reader.read(access, bundle))
    except (Refused, Refusal) as refusal:
        said = str(refusal)
    assert said.encode()
    return said


@pytest.mark.timeout(0 if LONGER else None)
@pytest.mark.parametrize("name", READERS)
def test_a_spoilt_file_is_read_or_refused(access, name):
    reader = READERS[name]
    seeds = reader.seeds() + (corpus(name) if LONGER else [])
    reader.read(access, seeds[0])

    @settings(
        max_examples=LONGER or 15,
        derandomize=not LONGER,
        deadline=10_000 if LONGER else None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.randoms(use_true_random=True))
    def survives(random):
        mutant = reader.mutant(random, seeds)
        note(mutant)
        said_of(reader, access, mutant)

    survives()


HOT = "heat_template_version: 2014-10-16\n"
YAQL = "heat_template_version: 2021-04-16\noutputs: {o: {value: {yaql: {data: 1, expression: "
FLAVOR = "a: {ram: 1, vcpus: 1, "
HALF = "half of a character"
FINDINGS = [
    ("hot", HOT + r"""parameters: {a: {type: json, default: '["\ud800"]'}}""", "whole characters"),
    ("hot", HOT + r"""outputs: {o: {value: {"Fn::Select": [0, '["\ud800"]']}}}""", HALF),
    ("hot", YAQL + r"""'"\ud800"'}}}}""", HALF),
    ("states", r"{{ pillar['\ud800'] }}", r'There is no setting or key "\ud800"'),
    ("states", r"""a: {cloud.absent: [name: "{{ '\ud800' }}"]}""", HALF),
    ("flavors", FLAVOR + "description: !!binary /w==}", "/w=="),
    ("flavors", FLAVOR + "description: !!set {a}}", "must be text"),
    ("flavors", FLAVOR + "networks: !!omap [a: b]}", "must be text"),
    ("flavors", FLAVOR + "properties: '{1: 0x" + "f" * 5000 + "}'}", "must be a map"),
    ("clouds", r'clouds: {"\U99999999": 1}', "not valid YAML"),
    ("clouds", r'clouds: {"\ud800": 1}', "not valid YAML"),
    ("inventory-ini", "[a]\nb\n[a:vars]\nc=1" + "0" * 400 + "+1j", "the group a: c"),
]


@pytest.mark.parametrize(("name", "text", "words"), FINDINGS, ids=lambda each: each[:20])
def test_what_once_broke_a_reader(access, name, text, words):
    assert words in said_of(READERS[name], access, bundle_of(text))
