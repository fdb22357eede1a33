import pytest

from stacks.language.bundle import entry_candidates, environment_candidates, gather
from tests.language.walker import as_bytes, findings, outputs, program_of

FILES = {
    key: as_bytes(text)
    for key, text in {
        "app/site.yaml": """
            heat_template_version: rocky
            parameters: {os: {type: string}, net: {type: string}}
            resources:
              web: {type: My::Web, properties: {boot: {get_param: os}}}
              pool:
                type: OS::Heat::ResourceGroup
                properties:
                  resource_def: {type: parts/node, properties: {lan: {get_param: net}}}
        """,
        "app/parts/node": """
            heat_template_version: rocky
            parameters: {boot: {type: string, default: a}, lan: {type: string, default: b}}
            resources:
              node:
                type: Test::Server
                metadata: {script: {get_file: ../boot.sh}}
                properties: {image: {get_param: boot}, ports: [{network: {get_param: lan}}]}
        """,
        "app/boot.sh": "#!/bin/sh",
        "envs/prod.yaml": "resource_registry: {My::Web: ../app/parts/node}",
        "README.md": "Nothing: [names this",
    }.items()
}


def test_gathering_keeps_only_what_is_named():
    bundle = gather("app/site.yaml", ["envs/prod.yaml"], FILES.get)
    assert bundle.files.keys() == FILES.keys() - {"README.md"}


def test_the_entry_is_the_template_that_nothing_names():
    assert entry_candidates(FILES) == ["app/site.yaml"]
    assert environment_candidates(FILES) == ["envs/prod.yaml"]


def test_a_parameter_learns_what_it_names_through_nested_templates():
    files = {
        key.removeprefix("app/"): data.replace(b"../app/", b"../") for key, data in FILES.items()
    }
    program = program_of(files["site.yaml"], files, ("envs/prod.yaml",))
    assert {name: each.names for name, each in program.parameters.items()} == {
        "os": "image",
        "net": "network",
    }


def test_missing_files_and_urls_are_listed_and_nothing_outside_is_asked_for():
    template = as_bytes("""
        heat_template_version: rocky
        resources:
          a: {type: "https://example.org/a.yaml"}
          b: {type: OS::Heat::Value, properties: {value: [{get_file: x.sh}, {get_file: ../y}]}}
    """)
    asked = []
    gather("main.yaml", [], lambda key: asked.append(key) or {"main.yaml": template}.get(key))
    assert asked[1:] == program_of(template).missing == ["https://example.org/a.yaml", "x.sh"]
    assert [each.split(": ")[1] for each in findings(template)] == [
        "unsupported",
        "error",
        "unsupported",
    ]


MERGED = """
    heat_template_version: rocky
    parameters: {p: {type: %s}}
    outputs: {o: {value: {get_param: p}}}
"""


@pytest.mark.parametrize(
    ("kind", "strategy", "first", "second", "expected"),
    [
        ("string", "overwrite", "a", "b", "b"),
        ("string", "merge", "a", "b", "ab"),
        ("comma_delimited_list", "merge", "a,b", ["c"], ["a", "b", "c"]),
        ("json", "merge", {"a": [1], "b": 1}, {"a": [2]}, {"a": [2], "b": 1}),
        ("json", "deep_merge", {"a": {"l": [1]}}, {"a": {"l": [2]}}, {"a": {"l": [1, 2]}}),
    ],
)
def test_later_environments_merge_by_their_strategy(kind, strategy, first, second, expected):
    files = {
        "1": {"parameters": {"p": first}, "parameter_merge_strategies": {"p": strategy}},
        "2": {"parameters": {"p": second}},
    }
    assert outputs(MERGED % kind, None, files, ("1", "2")) == {"o": expected}


def test_an_aws_parameter_file_in_utf_16_serves_as_an_environment_and_given_values_win():
    files = {"p": '[{"ParameterKey": "p", "ParameterValue": "é"}]'.encode("utf-16")}
    assert outputs(MERGED % "string", None, files, ("p",)) == {"o": "é"}
    assert outputs(MERGED % "string", {"p": "mine"}, files, ("p",)) == {"o": "mine"}


def test_a_value_from_an_environment_is_blamed_on_its_own_line():
    template = MERGED % "number, constraints: [{range: {max: 9}}]"
    assert findings(template, None, {"env": "parameters:\n  p: 10"}, ("env",)) == [
        'env:2:6: error: Parameter "p": The value must be at most 9.'
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_that_was_saved_on_windows_is_the_same_script(encoding):
    template = "heat_template_version: rocky\noutputs: {o: {value: {get_file: run.sh}}}"
    files = {"run.sh": "#!/bin/sh\r\necho é\r\n".encode(encoding)}
    assert outputs(template, None, files) == {"o": "#!/bin/sh\necho é\n"}
