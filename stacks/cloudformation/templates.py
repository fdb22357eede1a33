"""The calls about templates, and how a call gives a template and its parameters."""

import json
from collections.abc import Mapping

from project.credentials import without_credentials
from project.documents.diagnostics import Refusal, Severity
from project.errors import Refused
from project.jobs.masking import Masker
from stacks.checking import findings
from stacks.cloudformation.caller import Caller, Calls, Fields
from stacks.engine.secrecy import learn_urls, marked_again
from stacks.language.bundle import Bundle
from stacks.language.parameters import Parameter
from stacks.language.program import Program, load
from stacks.language.values import Secret, Value, is_secret, masked, secret_if
from stacks.models import Revision, Stack
from stacks.resources import SCHEMAS

ENTRY = "(template)"
HIDDEN = "****"
_TYPES = {"number": "Number", "list": "CommaDelimitedList"}

call = Calls()


def bundle_in(given: Fields) -> Bundle:
    if "TemplateBody" not in given:
        raise Refused("Give the template as TemplateBody.")
    return Bundle(ENTRY, {ENTRY: given["TemplateBody"].encode()})


def revision_of(stack: Stack) -> Revision:
    if stack.revision is None:
        raise Refused(f"The stack {stack} has no template yet.")
    return stack.revision


def as_text(value: Value) -> str:
    """AWS has only text for parameters and outputs."""
    if isinstance(value, Secret):
        return HIDDEN
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    return value if isinstance(value, str) else json.dumps(masked(value))


def parameter_list(values: Mapping[str, Value]) -> list[Fields]:
    return [
        {"ParameterKey": name, "ParameterValue": HIDDEN if is_secret(value) else as_text(value)}
        for name, value in values.items()
    ]


def types_by_name(program: Program) -> dict[str, str]:
    root = program.library.root
    resources = root.body.resources if root else {}
    return {name: without_credentials(each.type) for name, each in resources.items()}


def resource_types(program: Program) -> list[str]:
    return sorted(set(types_by_name(program).values()))


def iam_types(types: list[str]) -> list[str]:
    return [each for each in types if each.startswith("AWS::IAM::")]


def _outline(program: Program, types: list[str]) -> Fields:
    learn_urls(mask := Masker(), program.bundle.files, *program.library.files.values())
    defaults = {
        name: secret_if(p.secret, marked_again(p.default, mask))
        for name, p in program.parameters.items()
        if not p.required
    }
    parameters = [
        {
            "ParameterKey": name,
            "DefaultValue": None if p.required else as_text(defaults[name]),
            "NoEcho": p.secret,
            "Description": p.description or None,
        }
        for name, p in program.parameters.items()
    ]
    outline: Fields = {"Description": program.description or None, "Parameters": parameters}
    if needing := iam_types(types):
        reason = f"The following resource(s) require capabilities: [{', '.join(needing)}]"
        outline |= {"Capabilities": ["CAPABILITY_IAM"], "CapabilitiesReason": reason}
    return outline


def _type_of(program: Program, parameter: Parameter) -> str:
    if program.dialect == "cfn":
        written = parameter.place.document.data["Parameters"][parameter.name]
        return str(written.get("Type", "String"))
    return _TYPES.get(parameter.shape, "String")


@call("ValidateTemplate", "TemplateBody")
def validate(caller: Caller, given: Fields) -> Fields:
    program = load(bundle_in(given), SCHEMAS)
    if blocking := [each for each in findings(program, {}, caller.provider) if each.blocks]:
        raise Refusal(*blocking)
    return _outline(program, resource_types(program))


@call("GetTemplateSummary", "TemplateBody", "StackName")
def summarise(caller: Caller, given: Fields) -> Fields:
    if ("StackName" in given) == ("TemplateBody" in given):
        raise Refused("Give either a StackName or a TemplateBody.")
    revision = revision_of(caller.stack(given["StackName"])) if "StackName" in given else None
    program = load(revision.bundle.open() if revision else bundle_in(given), SCHEMAS)
    if wrong := [each for each in program.diagnostics if each.severity is Severity.ERROR]:
        raise Refusal(*wrong)
    types = resource_types(program)
    summary: Fields = _outline(program, types) | {"ResourceTypes": types}
    for shown, parameter in zip(summary["Parameters"], program.parameters.values(), strict=True):
        shown["ParameterType"] = _type_of(program, parameter)
        if parameter.choices and not parameter.secret:
            shown["ParameterConstraints"] = {"AllowedValues": [*map(as_text, parameter.choices)]}
    return summary
