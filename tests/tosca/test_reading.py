"""What is said of a TOSCA file, and where."""

import io
import zipfile

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from project.documents.diagnostics import Refusal
from stacks.checking import findings
from stacks.language.bundle import entry_candidates, unpack
from stacks.language.program import load
from stacks.resources import SCHEMAS
from tests.fixtures.yard import bundle_of
from tests.tosca.samples import program, said, tosca, translated
from tests.tosca.test_translation import EVERYTHING, FILES

SERVER = "node_templates: {s: {type: Compute}}"


def test_all_faults_are_found_in_one_pass_each_at_its_line():
    assert said(
        tosca("""
        node_templates:
          s:
            type: tosca:Compute
            capabilities: {host: {properties: {mem_sise: 1 GB, disk_size: 10}}}
          web:
            type: WebServer
            requirements: [host: s]
            interfaces:
              Standard:
                creat: a.sh
                start: {implementation: b.sh, inputs: {x: {get_input: nothing}}}
          db: {type: Databse}
          lost: {type: DBMS, interfaces: {Standard: {create: a.sh}}}
        """)
    ) == [
        '6 error: "mem_sise" is not a property of tosca.capabilities.Compute.'
        ' Did you mean "mem_size"?',
        '6 error: "disk_size": The value must be a number with one of the units'
        " B, kB, MB, GB, TB, KiB, MiB, GiB, TiB.",
        '12 error: "creat" is not an operation of Standard. Did you mean "create"?',
        '13 error: "nothing" is not an input.',
        '14 error: "Databse" is not a known node type. Did you mean "Database"?',
        '15 error: This cannot run, because "lost" is not hosted on a Compute.',
    ]


def test_a_fault_of_the_translation_points_at_the_tosca_line():
    (found,) = said(
        tosca("""
        node_templates:
          net:
            type: Network
            properties:
              cidr: 10.0.0.0/33
        """)
    )
    assert found.startswith("7 error:")


def test_what_a_missing_import_may_define_is_no_error():
    text = tosca("node_templates: {n: {type: my.Thing}}", "imports: [https://example.com/t.yaml]")
    assert [each.split()[1] for each in said(text)] == ["unsupported:"]


def test_version_two_is_unsupported():
    assert said("tosca_definitions_version: tosca_2_0")[0].startswith("1 unsupported")


@pytest.mark.parametrize(
    ("definition", "good", "bad"),
    [
        ("{type: integer, constraints: [greater_than: 2]}", "3", "2"),
        ("{type: integer}", "3", "2.5"),
        ("{type: PortDef}", "80", "70000"),
        ("{type: scalar-unit.size, constraints: [in_range: [1 GB, 2 GiB]]}", "1.5 GB", "999 MB"),
        ("{type: scalar-unit.time, constraints: [less_or_equal: 1 m]}", "60 s", "1 h"),
        ("{type: version, constraints: [greater_or_equal: 1.9]}", "1.10", "1.8.7"),
        ("{type: string, constraints: [pattern: 'a|ab']}", "ab", "abc"),
        ("{type: string, constraints: [max_length: 2]}", "ab", "abc"),
        ("{type: string, constraints: [min_length: 2]}", "ab", "a"),
        ("{type: list, entry_schema: integer}", "[1, 2]", "a,b"),
        ("{type: Credential}", '{"token": "x"}', '{"user": "x"}'),
        ("{type: integer, required: false, constraints: [equal: 1]}", "", "2"),
    ],
)
def test_inputs_keep_their_types_and_constraints(definition, good, bad):
    text = tosca(f"inputs: {{x: {definition}}}\n{SERVER}")
    assert said(text, {"x": good}) == []
    assert said(text, {"x": bad})[0].startswith('3 error: Parameter "x": The value')


def of_type(properties, nodes):
    return {
        "tosca_definitions_version": "tosca_simple_yaml_1_3",
        "node_types": {"T": {"properties": properties}},
        "topology_template": {"node_templates": nodes},
    }


DOUBLES = {f"p{n}": {"concat": [{"get_property": ["SELF", f"p{n + 1}"]}] * 2} for n in range(30)}
DOUBLING = of_type(
    {name: {"type": "string", "default": "x" * 9999} for name in [*DOUBLES, "p30"]},
    {"n": {"type": "T", "properties": DOUBLES}},
)
WIDE = of_type(
    {f"p{n}": {"default": 1} for n in range(2000)}, {f"n{n}": {"type": "T"} for n in range(2000)}
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (tosca(SERVER, "node_types: {A: {derived_from: B}, B: {derived_from: A}}"), "from itself"),
        (
            tosca(
                "node_templates: {d: {type: DBMS, properties: {port: {get_property: [d, port]}}}}"
            ),
            "depends on itself",
        ),
        (tosca("node_templates: {d: {type: DBMS, requirements: [host: d]}}"), "in a circle"),
        (
            tosca("""
            node_templates:
              s: {type: Compute, capabilities: {scalable: {properties: {min_instances: 99999999}}}}
            """),
            "limit of 10,000 resources",
        ),
        (DOUBLING, "limit of 1,000,000 values"),
        (WIDE, "limit of 1,000,000 values"),
    ],
    ids=["types", "functions", "hosts", "count", "doubling", "wide"],
)
def test_circles_and_huge_results_are_refused(text, expected):
    assert any(expected in each and "error" in each for each in said(text))


def test_imports_may_form_a_circle_and_have_a_prefix():
    types = "imports: [template.yaml]\nnode_types: {Big: {derived_from: Compute}}"
    text = tosca(
        "node_templates: {s: {type: 'my:Big'}}", "imports: [{file: t.yaml, namespace_prefix: my}]"
    )
    assert said(text, files={"t.yaml": types}) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_translates_the_same(encoding):
    saved = EVERYTHING.replace("\n", "\r\n").encode(encoding)
    assert translated(saved, files=FILES) == translated(EVERYTHING, files=FILES)


def test_a_csar_names_its_main_template():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        opened.writestr("TOSCA-Metadata/TOSCA.meta", "\ufeffEntry-Definitions: Defs/b.yaml\r\n")
        opened.writestr("a.yaml", tosca(SERVER))
        opened.writestr("Defs/b.yaml", tosca(SERVER))
    assert entry_candidates(unpack({"x.csar": archive.getvalue()})) == ["Defs/b.yaml"]


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


ODD = [None, 0, -1, True, "", "x", "SELF", "s", [], [[]], [1, 2], {}, {"x": []}, {"get_input": "n"}]
PATHS = list(paths(yaml.safe_load(EVERYTHING)))[1:]


def damaged(path, odd):
    data = holder = yaml.safe_load(EVERYTHING)
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = odd
    return data


@settings(max_examples=60)
@given(st.sampled_from(PATHS), st.sampled_from(ODD))
def test_a_value_of_the_wrong_shape_gives_findings_in_the_users_files(path, odd):
    read = program(damaged(path, odd), FILES)
    assert {each.position.file for each in findings(read, {}, None)} <= read.bundle.files.keys()


def test_other_dialects_cannot_be_translated():
    with pytest.raises(Refusal, match="not a TOSCA template"):
        load(bundle_of({"heat_template_version": "rocky"}), SCHEMAS).translate({})


def test_a_misspelt_function_is_not_taken_for_a_map_in_silence():
    text = tosca(SERVER + "\noutputs: {ip: {value: {get_atribute: [s, private_address]}}}")
    assert said(text) == [
        '4 warning: "get_atribute" is no function, so this is a map. Did you mean "get_attribute"?'
    ]


def test_an_empty_version_is_not_called_none():
    (finding,) = said("tosca_definitions_version:\ntopology_template: {}\n")
    assert finding.startswith('1 error: "" is not a version of TOSCA.')
