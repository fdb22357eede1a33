import pytest

from project.documents.diagnostics import Refusal
from stacks.language.context import Context
from stacks.language.values import UNKNOWN
from tests.language.walker import findings, outputs, program_of, walk

CHILD = """
    heat_template_version: wallaby
    parameters: {address: {type: string}}
    conditions: {local: {equals: [{get_param: address}, 192.0.2.1]}}
    resources:
      proxy: {type: Test::Server, condition: local, properties: {image: {get_file: image.txt}}}
    outputs: {kind: {value: {if: [local, {get_resource: proxy}, far]}}}
"""
FILES = {"lib/child.yaml": CHILD, "lib/image.txt": "debian"}


def with_server(resources, value="null"):
    return f"""
        heat_template_version: wallaby
        resources:
          web: {{type: Test::Server, properties: {{image: a}}}}
          {resources}
        outputs: {{o: {{value: {value}}}}}
    """


def test_a_nested_condition_on_an_attribute_is_uncertain_until_that_is_settled():
    child = "c: {type: lib/child.yaml, properties: {address: {get_attr: [web, address]}}}"
    program = program_of(with_server(child, "{get_attr: [c, kind]}"), FILES)
    planned = program.start({}, Context())
    composite = planned.resources["c"]
    members = composite.expand(composite.resolve(), "id")
    members.finish()
    assert members.resources["proxy"].uncertain
    assert planned.outputs()["o"].value is UNKNOWN

    applied = program.start({}, Context())
    assert walk(applied)["c/proxy"].properties["image"] == "debian"
    assert applied.outputs()["o"].value == "id-c/proxy"


def test_a_group_whose_count_is_unknown_has_no_members_yet():
    group = (
        "g: {type: OS::Heat::ResourceGroup, properties: "
        "{count: {get_attr: [web, address]}, resource_def: {type: OS::Heat::None}}}"
    )
    scope = program_of(with_server(group, "{get_attr: [g, refs]}")).start({}, Context())
    composite = scope.resources["g"]
    assert composite.expand(composite.resolve(), "id") is None
    assert scope.outputs()["o"].value is UNKNOWN


@pytest.mark.parametrize(("concurrent", "needs"), [("false", {"0"}), ("true", set())])
def test_a_chain_makes_each_member_wait_unless_it_is_concurrent(concurrent, needs):
    chain = (
        "c: {type: OS::Heat::ResourceChain, properties: "
        f"{{concurrent: {concurrent}, resources: [OS::Heat::None, OS::Heat::None]}}}}"
    )
    composite = program_of(with_server(chain)).start({}, Context()).resources["c"]
    assert composite.expand(composite.resolve(), "id").resources["1"].needs == needs


def test_a_heat_stack_reads_its_own_files_from_beside_its_template():
    stack = (
        "s: {type: OS::Heat::Stack, properties: "
        "{template: {get_file: lib/child.yaml}, parameters: {address: 192.0.2.1}}}"
    )
    assert outputs(with_server(stack, "{get_attr: [s]}"), files=FILES) == {
        "o": {"stack_name": "stack-s", "outputs": {"kind": "id-s/proxy"}}
    }


def test_a_heat_stack_may_be_written_in_place_and_its_faults_have_lines():
    stack = (
        's: {type: OS::Heat::Stack, properties: {template: "heat_template_version: rocky\\n%s"}}'
    )
    template = with_server(stack % "outputs: {a: {value: 1}}", "{get_attr: [s, outputs, a]}")
    assert outputs(template) == {"o": 1}
    with pytest.raises(Refusal, match=r'main\.yaml#s:2:1: error: "output" is not a section'):
        outputs(with_server(stack % "output: {}"))


def test_a_null_member_is_refused_like_an_empty_one():
    group = "g: {type: OS::Heat::ResourceGroup, properties: {resource_def: null}}"
    assert findings(with_server(group)) == [
        'main.yaml:4:65: error: resource_def needs the property "type".'
    ]


def test_the_registry_can_single_out_a_resource_inside_a_nested_template():
    files = FILES | {
        "env": "resource_registry: {resources: {c: {proxy: {Test::Server: OS::Heat::None}}}}"
    }
    child = "c: {type: lib/child.yaml, properties: {address: 192.0.2.1}}"
    scope = program_of(with_server(child), files, ("env",)).start({}, Context())
    composite = scope.resources["c"]
    members = composite.expand(composite.resolve(), "id")
    assert (scope.resources["web"].type, members.resources["proxy"].type) == (
        "Test::Server",
        "OS::Heat::None",
    )


def test_paths_stay_unique_and_a_nested_stack_may_export():
    child = {
        "Resources": {"b": {"Type": "OS::Heat::None"}},
        "Outputs": {"O": {"Value": 1, "Export": {"Name": "shared"}}},
    }
    resources = {
        "a": {"Type": "AWS::CloudFormation::Stack", "Properties": {"TemplateURL": "child"}},
        "a/b": {"Type": "OS::Heat::None"},
    }
    scope = program_of({"Resources": resources}, {"child": child}).start({}, Context())
    assert list(walk(scope)) == ["a", "a/b", "a%2Fb"]
    assert [(each.export, each.value) for each in scope.nested_exports] == [("shared", "1")]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_stack_from_get_file_finds_the_files_beside_it(end):
    inner = f"heat_template_version: rocky{end}outputs: {{o: {{value: {{get_file: x.sh}}}}}}{end}"
    stack = "s: {type: OS::Heat::Stack, properties: {template: {get_file: sub/n.yaml}}}"
    files = {"sub/n.yaml": inner.encode(), "sub/x.sh": "hi"}
    assert outputs(with_server(stack, "{get_attr: [s, outputs, o]}"), None, files) == {"o": "hi"}
