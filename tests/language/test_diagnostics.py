import pytest

from project.documents.diagnostics import Refusal
from stacks.language.context import Context
from tests.language.walker import findings, outputs, program_of


def test_every_fault_of_a_cloudformation_template_comes_in_one_pass():
    assert findings("""
        Conditions: {Never: !Equals [a, b]}
        Resources:
          Database:
            Type: Test::Server
            Properties: {imag: a, size: 9, mode: fsat}
          Web:
            Type: AWS::EC2::Instanse
            DependsOn: Databas
            Properties: {a: !Ref Databse}
          Skipped:
            Type: Test::Server
            Condition: Never
            Properties: {image: !GetAtt Database.adress, colour: !Jion []}
    """) == [
        'main.yaml:5:5: error: Test::Server needs the property "image".',
        'main.yaml:5:18: error: Test::Server has no property "imag". Did you mean "image"?',
        "main.yaml:5:33: error: size must be at most 8.",
        "main.yaml:5:42: error: "
        'mode must be one of "fast", "safe", not "fsat". Did you mean "fast"?',
        "main.yaml:7:11: error: "
        '"AWS::EC2::Instanse" is not a type. Did you mean "AWS::EC2::Instance"?',
        'main.yaml:8:16: error: "Databas" is not a resource. Did you mean "Database"?',
        'main.yaml:9:21: error: "Databse" is not a resource or parameter. Did you mean "Database"?',
        "main.yaml:13:25: error: "
        '"Database" (Test::Server) has no attribute "adress". Did you mean "address"?',
        'main.yaml:13:50: error: Test::Server has no property "colour".',
        'main.yaml:13:58: error: "Fn::Jion" is not a function. Did you mean "Fn::Join"?',
    ]


def test_a_cycle_is_spelled_out():
    assert findings("""
        heat_template_version: rocky
        resources:
          a: {type: OS::Heat::None, depends_on: b}
          b: {type: OS::Heat::Value, properties: {value: {get_resource: c}}}
          c: {type: OS::Heat::Value, properties: {value: {get_attr: [a, x]}}}
    """) == ["main.yaml:3:3: error: There is a circular dependency: a → b → c → a."]


def test_where_heat_is_silently_surprising_there_is_a_warning():
    assert findings("""
        heat_template_version: 2015-04-30
        parameters: {p: {type: json, default: {a: 1}}}
        outputs:
          new: {value: {str_split: [",", a]}}
          missed: {value: {get_param: [p, b]}}
          failed: {value: {list_join: ["", [1]]}}
    """) == [
        "main.yaml:4:17: warning: "
        "str_split needs heat_template_version 2015-10-15, so here it is plain data.",
        'main.yaml:5:20: warning: The path ["b"] leads nowhere, so this gives empty text.',
        "main.yaml:6:20: warning: "
        'The output "failed" is null: list_join cannot put a number into text.',
    ]


def test_starting_names_every_missing_undeclared_and_invalid_parameter():
    program = program_of("""
        heat_template_version: rocky
        parameters:
          name: {type: string}
          port: {type: number, constraints: [{range: {max: 9}, description: One digit.}]}
    """)
    with pytest.raises(Refusal) as caught:
        program.start({"nane": "x", "port": "10"}, Context())
    assert [each.message for each in caught.value.diagnostics] == [
        '"nane" is not a parameter of main.yaml. Did you mean "name"?',
        'Parameter "name" needs a value.',
        'Parameter "port": The value must be at most 9. One digit.',
    ]


def test_the_members_of_a_group_are_checked_though_its_count_has_no_value():
    template = """
        heat_template_version: rocky
        parameters: {n: {type: number}}
        resources:
          g:
            type: OS::Heat::ResourceGroup
            properties: {count: {get_param: n}, resource_def: {type: child.yaml}}
    """
    files = {"child.yaml": "heat_template_version: rocky\nresources: {s: {type: Test::Server}}"}
    expected = ['child.yaml:2:13: error: Test::Server needs the property "image".']
    assert findings(template, files=files) == findings(template, {"n": 30}, files) == expected
    assert outputs(template, {"n": 0}, files) == {}
