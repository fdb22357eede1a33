"""Reads a CloudFormation template, or one in Heat's early spelling of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Final, TypeAlias

from project.documents.diagnostics import Findings, Severity
from project.documents.document import Place
from stacks.language.cfn.loops import PREFIX, Unroller, has_loop
from stacks.language.cfn.parameters import read_interface, read_parameter
from stacks.language.compiler import Compiler, Names
from stacks.language.dialect import CLOUDFORMATION, HEAT_CLOUDFORMATION, Dialect
from stacks.language.functions.logic import condition_at
from stacks.language.mentions import mentions_in_type
from stacks.language.reading import Reader, check_count, compiler_for, read_settings, words
from stacks.language.template import (
    Assertion,
    Body,
    Mention,
    OutputEntry,
    Resource,
    Template,
)

if TYPE_CHECKING:
    from stacks.language.scope import Scope

Section: TypeAlias = dict[str, tuple[Any, Place]]

_EXTENSIONS: Final = "AWS::LanguageExtensions"
_MACRO: Final = "Fn::Transform"
_BODY: Final = ("Conditions", "Resources", "Outputs")
_SECTIONS: Final = (
    "AWSTemplateFormatVersion", "HeatTemplateFormatVersion", "Description", "Metadata", "Transform",
    "Parameters", "Rules", "Mappings", "Hooks", *_BODY,
)  # fmt: skip
_SETTINGS: Final = {
    "Metadata": "metadata",
    "DeletionPolicy": "deletion_policy",
    "UpdateReplacePolicy": "replace_policy",
    "UpdatePolicy": "update_policy",
    "CreationPolicy": "creation_policy",
}
_PUBLIC_IMAGE: Final = re.compile(r"\{\{resolve:ssm:(/aws/service/[\w./-]+)\}\}")
_RESOURCE_KEYS: Final = frozenset(
    {"Type", "Properties", "DependsOn", "Condition", "Description", "Version", *_SETTINGS}
)


def read_cfn(outer: Reader, root: Place) -> Template:
    data = root.document.data
    reader = Reader(Findings(), outer.clock)
    template = Template(root, _dialect(reader, data, root), words(data.get("Description")))
    reader.check_keys(data, _SECTIONS, root, "a section of CloudFormation")
    parameters = reader.part(dict, data, "Parameters", root)
    for name, raw, place in reader.entries(parameters, root / "Parameters", "Type"):
        template.parameters[name] = read_parameter(
            reader, name, raw, place, aws=template.dialect.aws
        )
    read_interface(reader, template, reader.part(dict, data, "Metadata", root))
    template.mappings = reader.part(dict, data, "Mappings", root)
    sections = [reader.part(dict, data, name, root) for name in _BODY]
    template.mentions += _mentions(sections[1], root / "Resources")
    compiler = compiler_for(
        template, reader, Names((), sections[1], sections[0], template.mappings)
    )
    template.assertions += _assertions(reader, compiler, reader.part(dict, data, "Rules", root))
    transforms = data.get("Transform") or []
    transforms = transforms if isinstance(transforms, list) else [transforms]
    if _EXTENSIONS in transforms and has_loop(sections):
        template.unroll = partial(_unroll, template, sections)
    else:
        placed = [
            {key: (item, (root / name).key(key)) for key, item in section.items()}
            for name, section in zip(_BODY, sections, strict=True)
        ]
        template.body = _body(reader, compiler, *placed)
    if template.dialect.aws and not sections[1]:
        place = root / "Resources"
        report = place.unsupported if data.get("Resources") == {} else place.error
        reader.findings.add(report("CloudFormation needs at least one resource."))
    # Only what a macro makes of the template has to be valid.
    if macros := list(_macros(root, transforms, sections[1])):
        outer.findings.add(
            *(place.unsupported(f"{name} runs only on AWS.") for place, name in macros)
        )
        return replace(template, body=Body(), assertions=[], unroll=None, mentions=[])
    outer.findings.add(*reader.findings.diagnostics)
    return template


def _dialect(reader: Reader, data: dict[str, Any], root: Place) -> Dialect:
    early = "HeatTemplateFormatVersion" in data
    key = "HeatTemplateFormatVersion" if early else "AWSTemplateFormatVersion"
    dialect = HEAT_CLOUDFORMATION if early else CLOUDFORMATION
    if data.get(key, dialect.version) != dialect.version:
        reader.error(root / key, f'The only {key} is "{dialect.version}".')
    return dialect


def _macros(
    root: Place, transforms: list[Any], resources: dict[str, Any]
) -> Iterator[tuple[Place, str]]:
    data = root.document.data
    for index, transform in enumerate(transforms):
        if transform != _EXTENSIONS:
            name = transform.get("Name") if isinstance(transform, dict) else transform
            yield root / "Transform" / index, f'The transform "{name}"'
    if "Hooks" in data:
        yield root.key("Hooks"), "Hooks"
    for name, raw in resources.items():
        if isinstance(raw, dict) and str(raw.get("Type")).endswith("::MODULE"):
            yield root / "Resources" / name / "Type", "A module"
    for place in _uses_of_key(_MACRO, data, root):
        yield place, _MACRO


def _uses_of_key(wanted: str, raw: dict[str, Any] | list[Any], place: Place) -> Iterator[Place]:
    for key, item in raw.items() if isinstance(raw, dict) else enumerate(raw):
        if key == wanted:
            yield place.key(key)
        elif isinstance(item, dict | list):
            yield from _uses_of_key(wanted, item, place / key)


def _mentions(resources: dict[str, Any], place: Place) -> Iterator[Mention]:
    for name, raw in resources.items():
        here = place / name
        if isinstance(raw, dict):
            yield from mentions_in_type(
                raw.get("Type"), raw.get("Properties"), here / "Type", here / "Properties"
            )
        elif (
            name.startswith(PREFIX)
            and isinstance(raw, list)
            and raw[2:]
            and isinstance(raw[2], dict)
        ):
            yield from _mentions(raw[2], here / 2)


def _unroll(template: Template, sections: list[dict[str, Any]], scope: "Scope") -> Body:
    reader, names = Reader(Findings()), Names(mappings=template.mappings)
    compiler = compiler_for(replace(template, mentions=[]), reader, names)
    unroller = Unroller(compiler, scope)
    # What a loop of resources or outputs runs over may depend on a condition.
    names.conditions = conditions = unroller.entries(sections[0], template.place / _BODY[0], {})
    quiet = replace(compiler.conditions, findings=Findings())  # The whole body tells their faults.
    scope.body = Body({name: quiet.field(*written) for name, written in conditions.items()})
    resources, outputs = (
        unroller.entries(section, template.place / name, {})
        for name, section in zip(_BODY[1:], sections[1:], strict=True)
    )
    names.resources = resources
    scope.run.findings.add(*reader.findings.diagnostics)
    body = _body(reader, compiler, conditions, resources, outputs)
    scope.incomplete = unroller.incomplete
    for diagnostic in reader.findings.diagnostics:
        if not (unroller.incomplete and diagnostic.severity is Severity.ERROR):
            scope.run.findings.add(diagnostic)
    return body


def _body(
    reader: Reader, compiler: Compiler, conditions: Section, resources: Section, outputs: Section
) -> Body:
    check_count(resources, compiler.root / "Resources")
    body = Body()
    for name, (raw, place) in conditions.items():
        body.conditions[name] = compiler.conditions.field(raw, place)
    for name, (raw, place) in resources.items():
        if name.startswith(PREFIX):
            reader.error(place, f'Fn::ForEach needs "Transform: {_EXTENSIONS}".')
            continue
        if compiler.dialect.aws and name in compiler.names.parameters:
            reader.findings.add(place.warning(f'"{name}" is also a parameter, which Ref gives.'))
        entry = reader.entry(name, raw, place, "Type")
        body.resources[name] = _resource(reader, compiler, name, entry, place)
    for name, (raw, place) in outputs.items():
        body.outputs[name] = _output(
            reader, compiler, reader.entry(name, raw, place, "Value"), place
        )
    return body


def _with_image_path(properties: Any) -> Any:
    """A dynamic reference to one of AWS's public images names the image, as its path alone does."""
    image = properties.get("ImageId") if isinstance(properties, dict) else None
    found = isinstance(image, str) and _PUBLIC_IMAGE.fullmatch(image)
    return properties | {"ImageId": found[1]} if found else properties


def _resource(
    reader: Reader, compiler: Compiler, name: str, raw: dict[str, Any], place: Place
) -> Resource:
    reader.check_keys(raw, _RESOURCE_KEYS, place, "a key of a resource")
    return Resource(
        name,
        reader.part(str, raw, "Type", place),
        place,
        place / "Type",
        compiler.field(_with_image_path(raw.get("Properties")), place / "Properties"),
        reader.texts(raw, "DependsOn", place),
        condition_at(compiler, raw, "Condition", place),
        read_settings(compiler, raw, place, _SETTINGS),
    )


def _output(reader: Reader, compiler: Compiler, raw: dict[str, Any], place: Place) -> OutputEntry:
    reader.check_keys(
        raw, ("Value", "Description", "Condition", "Export"), place, "a key of an output"
    )
    export = None
    if "Export" in raw:
        name = reader.entry("Export", raw["Export"], place.key("Export"), "Name").get("Name", "-")
        export = compiler.field(name, place / "Export" / "Name")
    value = compiler.field(raw.get("Value"), place / "Value")
    test = condition_at(compiler, raw, "Condition", place)
    return OutputEntry(place, value, words(raw.get("Description")), test, export)


def _assertions(reader: Reader, compiler: Compiler, rules: dict[str, Any]) -> Iterator[Assertion]:
    for name, rule, place in reader.entries(rules, compiler.root / "Rules", "Assertions"):
        applies = condition_at(compiler, rule, "RuleCondition", place)
        for index, item in enumerate(reader.part(list, rule, "Assertions", place)):
            here = place / "Assertions" / index
            raw = reader.entry(f"Assertions[{index}]", item, here, "Assert")
            if test := condition_at(compiler, raw, "Assert", here):
                message = (
                    f'The parameters break the rule "{name}". {words(raw.get("AssertDescription"))}'
                )
                yield Assertion(applies, test, message.strip())
