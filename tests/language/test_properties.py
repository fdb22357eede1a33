"""What holds for every template."""

import copy
from contextlib import suppress
from pathlib import Path

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from project.documents.diagnostics import Refusal
from project.documents.document import Document
from stacks.language.bundle import entry_candidates
from stacks.language.check import check
from stacks.language.context import Context
from stacks.language.functions.table import SPELLINGS
from tests.language import test_cloudformation as cloudformation
from tests.language.walker import findings, marked_outputs, outputs, program_of

CHECKOUT = Path(__file__).parents[2]
CASES = CHECKOUT / "tests" / "heat_answers"
WORDS = sorted({each.name for each in SPELLINGS} | {"type", "Type", "value", "template", "params"})
JUNK = st.recursive(
    st.sampled_from([None, True, 0, -1, 1.5, "", "a", "Box", "%index%", "${a.b}", "main.yaml"]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2)
    ),
    max_leaves=6,
)


@st.composite
def graphs(draw):
    """Resources that each join some text with the values of earlier ones."""
    resources = {}
    for number in range(draw(st.integers(1, 6))):
        reads = draw(st.lists(st.sampled_from(list(resources)), max_size=2)) if resources else []
        parts = [draw(st.text(max_size=5)), *({"get_attr": [name, "value"]} for name in reads)]
        resources[f"r{number}"] = {
            "type": "OS::Heat::Value",
            "properties": {"value": {"list_join": ["-", parts]}},
        }
    results = {name: {"value": {"get_attr": [name, "value"]}} for name in resources}
    return {"heat_template_version": "2018-08-31", "resources": resources, "outputs": results}


@given(graphs(), st.data())
def test_neither_the_spelling_nor_the_order_of_resources_matters(template, data):
    shuffled = dict(data.draw(st.permutations(list(template["resources"].items()))))
    in_yaml = yaml.safe_dump(template | {"resources": shuffled}, sort_keys=False).encode()
    assert outputs(in_yaml) == outputs(template)


@given(st.binary())
def test_any_bytes_give_diagnostics(data):
    assert findings(data, files={"env": data}, environments=("env",))
    assert entry_candidates({"a": data}) == []


def samples():
    yield {
        "main.yaml": Document("", cloudformation.with_resources(cloudformation.LOOPS).encode()).data
    }
    yield {
        "main.yaml": Document("", cloudformation.HEAD.encode()).data
        | {"Outputs": {"A": {"Value": 1}}}
    }
    for case in sorted(CASES.glob("*/template.yaml")):
        with suppress(Refusal):
            yield {
                file.name.replace("template", "main"): Document("", file.read_bytes()).data
                for file in sorted(case.parent.glob("*.yaml"))
            }


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@settings(max_examples=500)
@given(st.sampled_from(list(samples())), st.integers(0, 10_000), JUNK)
def test_a_template_with_any_value_anywhere_gives_diagnostics_never_an_exception(
    sample, index, junk
):
    files = copy.deepcopy(sample)
    places = list(slots(files))
    parent, key = places[index % len(places)]
    parent[key] = junk
    program = program_of(files.pop("main.yaml"), files, tuple(files.keys() & {"env.yaml"}))
    found = check(program, {}, Context())
    assert all(each.position.line >= 1 for each in [*found, *program.parameters.values()])
    with suppress(Refusal):
        marked_outputs(program)
