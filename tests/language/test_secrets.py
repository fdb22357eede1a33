import pytest

from project.documents.diagnostics import Refusal
from project.jobs.masking import MASK
from stacks.language.context import Context
from stacks.language.parameters import looks_secret
from stacks.language.values import UNKNOWN, masked, revealed
from tests.language.walker import findings, marked_outputs, program_of, walk

PLANTED = "planted-7f3a"
HEAD = f"""
heat_template_version: wallaby
parameters:
  s: {{type: string, hidden: true, default: {PLANTED}}}
  plain: {{type: json, default: {{a: b}}}}
"""
S = "{get_param: s}"


@pytest.mark.parametrize(
    "expression",
    [
        S,
        "{get_param: [s, 0]}",
        f"{{list_join: ['', [a, {S}]]}}",
        f"{{str_split: ['-', {S}, 1]}}",
        f"{{str_replace: {{template: x, params: {{x: [{S}]}}}}}}",
        f"{{digest: [md5, {S}]}}",
        f"{{make_url: {{host: h, password: {S}}}}}",
        f"{{map_replace: [{{a: 1}}, {{keys: {{a: {S}}}}}]}}",
        f"{{repeat: {{for_each: {{X: [{S}]}}, template: {{X: 1}}}}}}",
        f"{{yaql: {{expression: $.data.toUpper(), data: {S}}}}}",
    ],
)
def test_whatever_is_computed_from_a_secret_is_secret(expression):
    program = program_of(f"{HEAD}outputs: {{o: {{value: {expression}}}}}")
    assert masked(marked_outputs(program)) == {"o": MASK}


@pytest.mark.parametrize(
    "properties",
    [
        S,
        f"{{image: a, size: {S}}}",
        f"{{image: a, mode: {S}}}",
        f"{{image: a, ports: [{{map_replace: [{{a: 1}}, {{keys: {{a: {S}}}}}]}}]}}",
        f"{{image: {{get_param: {S}}}}}",
        f"{{image: {{get_resource: {S}}}}}",
        f"{{image: {{get_attr: [v, {S}]}}}}",
        f"{{image: {{get_attr: [g, {S}]}}}}",
        f"{{image: {{get_attr: [g, {{list_join: ['.', [resource, {S}]]}}]}}}}",
        f"{{image: {{get_param: [plain, {S}]}}}}",
        f"{{image: {{get_file: {S}}}}}",
        f"{{image: {{if: [{S}, a, b]}}}}",
        f"{{image: {{digest: [{S}, a]}}}}",
        f"{{image: {{yaql: {{expression: int($.data), data: {S}}}}}}}",
    ],
)
def test_no_finding_holds_a_secret(properties):
    found = findings(f"""{HEAD}resources:
      v: {{type: OS::Heat::Value, properties: {{value: 1}}}}
      g: {{type: OS::Heat::ResourceGroup, properties: {{resource_def: {{type: Test::Server, properties: {{image: a}}}}}}}}
      r: {{type: Test::Server, properties: {properties}}}
    """)  # noqa: E501
    assert found
    assert PLANTED not in str(found)


def test_marks_stay_fine_through_groups_nested_templates_and_paths():
    child = """
        heat_template_version: wallaby
        parameters: {both: {type: json}}
        outputs: {both: {value: {get_param: both}}}
    """
    template = f"""{HEAD}resources:
      g:
        type: OS::Heat::ResourceGroup
        properties:
          resource_def: {{type: child.yaml, properties: {{both: {{user: u%index%, word: {S}}}}}}}
    \noutputs: {{o: {{value: {{get_attr: [g, both]}}}}}}"""
    outputs = marked_outputs(program_of(template, {"child.yaml": child}))
    assert masked(outputs) == {"o": [{"user": "u0", "word": MASK}]}


def test_a_secret_property_is_marked_and_an_unsettled_resource_is_unknown():
    scope = program_of(f"""{HEAD}resources:
      a: {{type: Test::Server, properties: {{image: a, pin: "1234"}}}}
      b: {{type: Test::Server, properties: {{image: {{list_join: ['', [{{get_resource: a}}]]}}}}}}
    """).start({}, Context())
    assert scope.resources["b"].resolve().properties["image"] is UNKNOWN
    assert masked(walk(scope)["a"].properties)["pin"] == MASK


def test_an_invalid_secret_is_not_repeated():
    program = program_of(HEAD.replace("type: string", "type: json").replace(PLANTED, "1"))
    with pytest.raises(Refusal) as caught:
        program.start({"s": PLANTED}, Context())
    assert PLANTED not in str(caught.value)


@pytest.mark.parametrize(
    "name", ["DBPassword", "db_root_passwd", "admin_pass", "GitHubOAuthToken", "ssh-private-key",
             "SecretAccessKey", "client_secret", "password2", "password_hash", "APIKey"],
)  # fmt: skip
def test_these_names_are_secret(name):
    assert looks_secret(name, "string")


@pytest.mark.parametrize(
    "name", ["key_name", "KeyName", "token_ttl", "SecretArn", "bypass", "public_key",
             "password_length", "PasswordPolicy", "private_key_name"],
)  # fmt: skip
def test_these_names_are_not_secret(name):
    assert not looks_secret(name, "string")


SECRET_MAP = f"{{map_replace: [{{a: 1}}, {{keys: {{a: {S}}}}}]}}"
CHILD = "heat_template_version: wallaby\nparameters: {a: {type: string, default: b}}"


def group_of(member):
    return f"{{type: OS::Heat::ResourceGroup, properties: {{resource_def: {member}}}}}"


@pytest.mark.parametrize(
    "resource",
    [
        f"{{type: Test::Server, properties: {SECRET_MAP}}}",
        f"{{type: child.yaml, properties: {SECRET_MAP}}}",
        group_of(f"{{type: Test::Server, properties: {SECRET_MAP}}}"),
        "{type: OS::Heat::Stack, properties: "
        f"{{template: {{get_file: child.yaml}}, parameters: {SECRET_MAP}}}}}",
        "{type: AWS::CloudFormation::Stack, properties: "
        f"{{TemplateURL: child.yaml, Parameters: {SECRET_MAP}}}}}",
    ],
)
def test_a_wrong_key_of_a_secret_map_is_not_named(resource):
    (found,) = findings(f"{HEAD}resources: {{r: {resource}}}", files={"child.yaml": CHILD})
    assert "The secret map may only have these keys" in found
    assert PLANTED not in found


@pytest.mark.parametrize("key", ["properties", "metadata", "update_policy"])
def test_the_keys_of_a_secret_map_stay_secret_where_any_key_may_stand(key):
    program = program_of(f"{HEAD}resources: {{r: {{type: OS::Heat::None, {key}: {SECRET_MAP}}}}}")
    value = getattr(walk(program.start({}, Context()))["r"], key)
    assert PLANTED in str(revealed(value))
    assert PLANTED not in str(masked(value))


def test_a_secret_map_with_the_right_keys_serves_as_properties():
    member = f"{{type: Test::Server, properties: {{map_merge: [{{image: {S}}}]}}}}"
    made = walk(program_of(f"{HEAD}resources: {{g: {group_of(member)}}}").start({}, Context()))
    assert masked(made["g/0"].properties) == {"image": MASK, "size": 1}


def test_a_secret_among_the_names_to_remove_stays_secret_and_a_name_that_is_none_is_warned_of():
    template = f"""{HEAD}resources:
      g:
        type: OS::Heat::ResourceGroup
        properties:
          resource_def: {{type: OS::Heat::None}}
          removal_policies: [{{resource_list: [{S}]}}]
    \noutputs: {{o: {{value: {{get_attr: [g, removed_rsrc_list]}}}}}}"""
    assert masked(marked_outputs(program_of(template))) == {"o": MASK}
    (found,) = findings(template)
    assert "warning: Only a member's name" in found
