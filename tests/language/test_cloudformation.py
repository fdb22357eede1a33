import textwrap

import pytest

from project.documents.diagnostics import Refusal
from stacks.language.context import Context
from stacks.language.values import UNKNOWN
from tests.language.walker import findings, outputs, program_of, walk

HEAD = """
Transform: AWS::LanguageExtensions
Parameters:
  Env: {Type: String, Default: prod, AllowedValues: [prod, dev]}
  Port: {Type: Number, Default: 80, MinValue: 1}
  Names: {Type: CommaDelimitedList, Default: "a, b-c"}
Mappings:
  Sizes: {prod: {disk: 20, zones: [x, y]}}
Conditions:
  Prod: !Equals [!Ref Env, prod]
  Dev: !Not [!Condition Prod]
  Web: !And [!Equals [!Ref Port, 80], !Or [{Condition: Dev}, {Condition: Prod}]]
Resources:
  Box: {Type: Test::Server, Properties: {image: debian}}
"""


def with_resources(text):
    return HEAD + textwrap.indent(textwrap.dedent(text), "  ")


def made(text, parameters=None):
    return walk(program_of(with_resources(text)).start(parameters or {}, Context()))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("!Ref Port", "80"),
        ("!Ref Box", "id-Box"),
        ("!GetAtt Box.address", "192.0.2.1"),
        ("!Join ['|', !Ref Names]", "a|b-c"),
        ("!Join ['', [1, true, !Ref AWS::NoValue]]", "1true"),
        (
            "!Sub '${Env}:${Box.address}:${!Env}:$HOME:${AWS::Region}'",
            "prod:192.0.2.1:${Env}:$HOME:us-east-1",
        ),
        ("!Sub ['${Env}${A}', {Env: mine, A: '${Env}'}]", "mine${Env}"),
        ("!Base64 café", "Y2Fmw6k="),
        ("!FindInMap [Sizes, !Ref Env, disk]", "20"),
        ("!FindInMap [Sizes, dev, disk, {DefaultValue: 5}]", "5"),
        ("!FindInMap [Sizes, prod, disk, DefaultValue: !FindInMap [Sizes, no, no]]", "20"),
        ("!Select [0, !Split [., !FindInMap [Sizes, prod, disk]]]", "20"),
        ("!Sub 'a${}b'", "a${}b"),
        ("!Select ['1', !Split [',', 'a,b']]", "b"),
        ("!Select [1, !GetAZs '']", "us-east-1b"),
        ("!Select [2, !Cidr [10.0.0.0/16, 4, 8]]", "10.0.2.0/24"),
        ("!Select [1, !Cidr ['2001:db8::/56', 2, 64]]", "2001:db8:0:1::/64"),
        ("!Select [1, !Split [/, !Ref AWS::StackId]]", "stack"),
        ("!If [Web, open, closed]", "open"),
        ("{'Fn::Length': !Ref Names}", "2"),
        ("{'Fn::ToJsonString': {a: [!Ref Env, !Ref AWS::NoValue]}}", '{"a":["prod"]}'),
    ],
)
def test_each_function_gives_what_cloudformation_documents(expression, expected):
    assert outputs(f"{HEAD}Outputs:\n  Out:\n    Value: {expression}") == {"Out": expected}


def test_no_value_restores_a_default_and_scalars_take_the_schemas_shape():
    properties = made("""
        Web:
          Type: Test::Server
          Properties:
            image: 12
            size: !If [Dev, 4, !Ref AWS::NoValue]
            tags: lone
            ports: [{network: n}, !Ref AWS::NoValue, {open: "False"}]
    """)["Web"].properties
    assert properties == {
        "image": "12",
        "size": 1,
        "tags": ["lone"],
        "ports": [{"network": "n", "open": True}, {"open": False}],
    }


def test_a_false_condition_leaves_out_resources_outputs_and_dependencies():
    template = with_resources("""
        Extra: {Type: Test::Server, Condition: Dev, Properties: {image: a}}
        Web: {Type: Test::Server, Properties: {image: !If [Dev, !Ref Extra, !Sub "${Box}"]}}
    """) + "Outputs: {Extra: {Condition: Dev, Value: !Ref Extra}}"  # fmt: skip
    program = program_of(template)
    production, development = (program.start({"Env": env}, Context()) for env in ("prod", "dev"))
    assert (list(production.resources), production.outputs()) == (["Box", "Web"], {})
    assert production.resources["Web"].needs == {"Box"}
    assert development.resources["Web"].needs == {"Extra"}


def test_policies_and_notes_reach_the_engine():
    resolved = made("""
        Web:
          Type: Test::Server
          DeletionPolicy: !If [Prod, RetainExceptOnCreate, Delete]
          CreationPolicy: {ResourceSignal: {Count: !Ref Port}}
          Metadata: {Env: !Ref Env}
          Properties: {image: a, zone: z}
    """)["Web"]
    assert (resolved.deletion_policy, resolved.replace_policy) == ("RetainExceptOnCreate", "Delete")
    assert (resolved.creation_policy, resolved.metadata) == (
        {"ResourceSignal": {"Count": "80"}},
        {"Env": "prod"},
    )
    assert resolved.notes == ["zone: There is one zone."]


LOOPS = """
    Fn::ForEach::Names:
      - Name
      - !Ref Names
      - Fn::ForEach::Sizes:
          - Size
          - [1, 2]
          - Web&{Name}${Size}:
              Type: Test::Server
              Properties: {image: !Sub "${Name}-${Env}", size: !Ref Size}
        Last&{Name}:
          Type: Test::Server
          Properties: {image: {Ref: !Sub "Web&{Name}2"}}
"""


def test_loops_run_over_parameters_and_nest():
    resources = made(LOOPS)
    assert list(resources) == ["Box", "Weba1", "Weba2", "Lasta", "Webbc1", "Webbc2", "Lastbc"]
    assert resources["Webbc2"].properties == {"image": "b-c-prod", "size": 2}
    assert resources["Lastbc"].properties["image"] == "id-Webbc2"


def test_a_loop_over_a_parameter_without_a_value_is_no_finding():
    template = with_resources(LOOPS).replace(', Default: "a, b-c"', "")
    assert findings(template + "Outputs: {A: {Value: !Ref Lasta}}") == []


def test_rules_refuse_the_parameters_that_break_them():
    template = f"""{HEAD}Rules:
      DevPorts:
        RuleCondition: !Equals [!Ref Env, dev]
        Assertions:
          - Assert: {{'Fn::Contains': [[8080, 8081], !Ref Port]}}
            AssertDescription: Use a high port.
          - Assert: {{'Fn::EachMemberIn': [!Ref Names, [a, b-c]]}}
    """
    assert outputs(template) == outputs(template, {"Env": "dev", "Port": "8080"}) == {}
    with pytest.raises(Refusal, match=r'break the rule "DevPorts"\. Use a high port'):
        outputs(template, {"Env": "dev"})


def test_imports_are_recorded_and_exports_named():
    template = HEAD + "Outputs: {A: {Value: !ImportValue net, Export: {Name: !Sub '${Env}-net'}}}"
    scope = program_of(template).start({}, Context(exports={"net": "n-1"}))
    output = scope.outputs()["A"]
    assert (output.value, output.export, scope.imports) == ("n-1", "prod-net", {"net"})
    assert outputs(template) == {"A": UNKNOWN}
    with pytest.raises(Refusal, match='Did you mean "nets"'):
        outputs(template, context=Context(exports={"nets": "n-1"}))


@pytest.mark.parametrize(
    "url", ["parts/child.yaml", "!Sub 'https://${Env}.example/v1/parts/child.yaml'"]
)
def test_a_nested_stack_comes_from_the_bundle(url):
    template = with_resources(f"""
        Child:
          Type: AWS::CloudFormation::Stack
          Properties: {{TemplateURL: {url}, Parameters: {{Port: 81, Env: dev}}}}
    """) + "Outputs: {A: {Value: !GetAtt Child.Outputs.Both}}"  # fmt: skip
    child = HEAD + "Outputs: {Both: {Value: !Sub '${Env}:${Port}:${Box}'}}"
    assert outputs(template, files={"parts/child.yaml": child}) == {"A": "dev:81:id-Child/Box"}


def test_the_interface_gives_groups_and_labels():
    program = program_of(f"""{HEAD}Metadata:
      AWS::CloudFormation::Interface:
        ParameterGroups: [{{Label: {{default: Web}}, Parameters: [Port, Gone]}}]
        ParameterLabels: {{Port: {{default: Listen on}}}}
    """)
    assert program.parameter_groups == [("Web", "", ("Port",))]
    assert program.parameters["Port"].label == "Listen on"


@pytest.mark.parametrize(
    "template",
    [
        "Transform: AWS::Serverless-2016-10-31\nGlobals: {}\n"
        "Resources: {A: {Type: X, Properties: {a: !Ref Implied}}}",
        with_resources(
            "A: {Type: Test::Server, Properties: {'Fn::Transform': {Name: M}, other: 1}}"
        ),
        with_resources("A: {Type: Test::Server, Properties: {image: '{{resolve:ssm:x}}'}}"),
        with_resources("A: {Type: Test::Server, Properties: {image: !Base64 '{{resolve:ssm:x}}'}}"),
        with_resources(
            "A: {Type: Test::Server, Properties: {image: !Sub '{{resolve:ssm:${Box}}}'}}"
        ),
        with_resources("A: {Type: Test::Server, Properties: {image: a, gpu: true}}"),
        with_resources("A: {Type: Test::Server, Properties: {image: !GetAtt Box.console}}"),
        with_resources("A: {Type: AWS::SQS::Queue, Properties: {Anything: 1}}"),
        with_resources("A: {Type: Acme::Cloud::Widget}"),
        with_resources("A: {Type: AWSQS::EKS::Cluster}"),
        HEAD + "Outputs: {A: {Value: !Sub {'Fn::Transform': {Name: AWS::Include}}}}",
        HEAD + "Outputs: {A: {Value: a, Export: {Name: !If [Dev, a, '']}}}",
        with_resources("A: {Type: Test::Server, Properties: {image: !Rain::Embed a.py}}"),
        with_resources("A: {Type: Test::Server, Properties: {image: a, size: !Ref Env}}"),
        with_resources("A: {Type: Test::Server, Properties: {image: !Select [2, !Ref Names]}}"),
        with_resources(
            "A: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: s3://a/t}}"
        ),
        HEAD.replace("Type: Number", "Type: AWS::SSM::Parameter::Value<String>"),
    ],
)
def test_what_is_real_but_cannot_be_done_here_is_unsupported(template):
    assert [each.split(": ")[1] for each in findings(template)] == ["unsupported"]
    with pytest.raises(Refusal):
        outputs(template)


@pytest.mark.parametrize(
    "image",
    [
        "!Base64 {'Fn::If': [Dev, a, !Ref AWS::NoValue]}",
        "!Select [!Ref Env, [a]]",
        "!Select [6, !GetAZs '']",
        "!FindInMap [Sizes, !Ref AWS::Region, disk]",
    ],
)
def test_a_fault_of_the_defaults_or_the_region_is_an_error_only_once_parameters_are_given(image):
    template = with_resources(f"A: {{Type: Test::Server, Properties: {{image: {image}}}}}")
    (unasked,), (asked,) = findings(template), findings(template, {"Port": 1})
    assert ": error: " in asked
    because = " (With the default parameters, in us-east-1.)"
    assert unasked == asked.replace(": error: ", ": unsupported: ") + because


def test_parameters_from_a_file_count_as_given():
    template = HEAD + "Rules: {Low: {Assertions: [Assert: !Equals [!Ref Port, 80]]}}"
    files = {"p": [{"ParameterKey": "Port", "ParameterValue": "81"}]}
    (found,) = findings(template, None, files, ("p",))
    assert 'error: The parameters break the rule "Low"' in found


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("{ParameterKey: Port, ParameterValue: many}", 'p:2:40: error: Parameter "Port"'),
        ("{ParameterValue: 80}", "p:2:3: error: Each parameter must be a map with"),
        ("Port=80", "p:2:3: error: Each parameter must be a map with"),
    ],
)
def test_a_fault_in_a_file_of_parameters_is_at_its_entry(entry, expected):
    files = {"p": f"- {{ParameterKey: Env, ParameterValue: dev}}\n- {entry}"}
    (found,) = findings(HEAD, None, files, ("p",))
    assert found.startswith(expected)


def test_a_loop_may_run_over_what_a_condition_chooses():
    loop = """
        Fn::ForEach::Boxes:
          - N
          - !If [Prod, [1, 2], [1]]
          - Box${N}: {Type: Test::Server, Properties: {image: a}}
    """
    assert list(made(loop)) == ["Box", "Box1", "Box2"]
    assert list(made(loop, {"Env": "dev"})) == ["Box", "Box1"]


def with_parameter(**keys):
    return {"Parameters": {"P": keys}, "Resources": {"R": {"Type": "OS::Heat::None"}}}


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"\Qa.b\E+", "a.bb", "axb"),
        (r"\x{e9}\\Q", "é\\Q", "e"),
        (r"(?<c>.)\k<c>", "aa", "ab"),
        (r"[a-z&&[^x]]+", "abc", "abx"),
    ],
)
def test_a_pattern_means_what_it_does_in_java(pattern, good, bad):
    template = with_parameter(Type="String", AllowedPattern=pattern)
    assert findings(template, {"P": good}) == []
    assert "must match the pattern" in findings(template, {"P": bad})[0]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"Type": "String", "Default": "my-db", "AllowedPattern": "[a-z]+"}, ["warning"]),
        ({"Type": "String", "Default": "-db", "AllowedPattern": "[a-z]+"}, ["error"]),
        ({"Type": "CommaDelimitedList", "Default": "a,b", "AllowedPattern": ".,."}, ["warning"]),
        ({"Type": "CommaDelimitedList", "Default": "a,b", "MinLength": 2}, []),
        ({"Type": "CommaDelimitedList", "Default": "a,b", "AllowedValues": ["a, b", "c"]}, []),
        ({"Type": "AWS::EC2::Subnet::ID"}, ["warning"]),
        ({"Type": "List<AWS::EC2::Subnet::Id>"}, []),
    ],
)
def test_a_parameter_gets_an_error_only_where_cfn_lint_gives_one(keys, expected):
    assert [each.split(": ")[1] for each in findings(with_parameter(**keys))] == expected


def test_a_resource_named_like_a_parameter_gets_a_warning():
    (found,) = findings(with_resources("Env: {Type: OS::Heat::None}"))
    assert 'warning: "Env" is also a parameter' in found


def test_two_outputs_cannot_export_one_name():
    template = HEAD + "Outputs: {A: &o {Value: a, Export: {Name: net}}, B: *o}"
    (found,) = findings(template)
    assert found.endswith('error: The output "A" already exports "net".')


def test_empty_resources_are_unsupported_and_absent_ones_an_error():
    assert ": unsupported: " in findings("Resources: {}")[0]
    assert ": error: " in findings("AWSTemplateFormatVersion: 2010-09-09")[0]
