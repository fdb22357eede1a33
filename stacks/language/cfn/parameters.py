"""Reads CloudFormation's parameters, and their groups and labels."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Final

from project.documents.document import Place
from stacks.language import constraints
from stacks.language.constraints import Constraint
from stacks.language.limits import PastLimit
from stacks.language.parameters import (
    HEAT_CONVERTERS,
    Parameter,
    ParameterGroup,
    ParameterShape,
    looks_secret,
    to_aws_list,
    to_aws_number,
    to_aws_string,
)
from stacks.language.patterns import compile_java_pattern
from stacks.language.reading import Reader, words
from stacks.language.scalars import aws_text, to_number
from stacks.language.schema import Offer
from stacks.language.template import Template
from stacks.language.values import Value

_IMAGE_PATH: Final = "AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>"
_AWS_TYPE: Final = re.compile(r"AWS::\w+::\w+::\w+(<.+>)?|List<.+>")
_ID_TYPES: Final = (
    "AWS::EC2::AvailabilityZone::Name", "AWS::EC2::Image::Id", "AWS::EC2::Instance::Id",
    "AWS::EC2::KeyPair::KeyName", "AWS::EC2::SecurityGroup::GroupName",
    "AWS::EC2::SecurityGroup::Id", "AWS::EC2::Subnet::Id", "AWS::EC2::VPC::Id",
    "AWS::EC2::Volume::Id", "AWS::Route53::HostedZone::Id", "AWS::SSM::Parameter::Name",
)  # fmt: skip
_SHAPES: Final[dict[str, ParameterShape]] = {
    "String": "string",
    "Number": "number",
    "CommaDelimitedList": "list",
    "Json": "json",
    "Boolean": "boolean",
}
_OFFERS: Final[dict[str, Offer]] = {
    _IMAGE_PATH: "image",
    "AWS::EC2::Image::Id": "image",
    "AWS::EC2::KeyPair::KeyName": "key",
    "AWS::EC2::Subnet::Id": "subnet",
    "AWS::EC2::VPC::Id": "network",
}
_TYPES: Final = (
    *_SHAPES,
    *_ID_TYPES,
    _IMAGE_PATH,
    *(f"List<{item}>" for item in ("String", "Number", *_ID_TYPES)),
)
_KEYS: Final = (
    "Type", "Default", "Description", "NoEcho", "AllowedValues", "AllowedPattern", "MinLength",
    "MaxLength", "MinValue", "MaxValue", "ConstraintDescription", "Label",
)  # fmt: skip


def read_parameter(
    reader: Reader, name: str, raw: dict[str, Any], place: Place, *, aws: bool
) -> Parameter:
    reader.check_keys(raw, _KEYS, place, "a key of a parameter")
    type_name = str(raw.get("Type", "String"))
    shape = _shape(reader, type_name, place / "Type")
    numeric = type_name in ("Number", "List<Number>")
    convert = HEAT_CONVERTERS[shape]
    if aws and shape in ("string", "number", "list"):
        item = to_aws_number if numeric else to_aws_string
        convert = partial(to_aws_list, item=item) if shape == "list" else item
    choices = tuple(reader.part(list, raw, "AllowedValues", place))
    made = [
        constraint
        for key, make in _constraints(reader, raw, choices, shape, numeric=numeric, aws=aws)
        for constraint in reader.constraint(place / key, make, raw.get("ConstraintDescription"))
    ]
    parameter = Parameter(
        name,
        place,
        shape,
        convert,
        label=words(raw.get("Label")) or name,
        description=words(raw.get("Description")),
        choices=tuple(map(aws_text, choices)) if aws else choices,
        constraints=tuple(made),
        secret=str(raw.get("NoEcho")).lower() == "true" or looks_secret(name, shape),
        names=_OFFERS.get(type_name, ""),
    )
    place /= "Default"
    if aws and (flaw := _placeholder(reader, parameter, raw, numeric=numeric)):
        reader.findings.add(place.warning(f"{flaw}, so a value must be given."))
        return parameter
    return reader.with_default(parameter, raw.get("Default"), place, verify=False)


def _placeholder(
    reader: Reader, parameter: Parameter, raw: dict[str, Any], *, numeric: bool
) -> str:
    """What is wrong with a default that cannot be used, but that linters let through."""
    default, pattern = raw.get("Default"), raw.get("AllowedPattern")
    if numeric:
        return "This is no number" if default == "" else ""
    if not isinstance(default, str) or not isinstance(pattern, str):
        return ""
    with suppress(ValueError, PastLimit):  # The constraint itself reports these.
        whole = constraints.matching(pattern, reader.clock, java=True)
        items = parameter.typed(default) if parameter.shape == "list" else [default]
        if not all(map(whole.holds, items)):
            with reader.clock.running() as timeout:
                if compile_java_pattern(pattern).match(default, timeout=timeout):
                    return "AllowedPattern does not match the whole of this, or of each item"
    return ""


def _shape(reader: Reader, type_name: str, place: Place) -> ParameterShape:
    if type_name.startswith("AWS::SSM::Parameter::Value<") and type_name != _IMAGE_PATH:
        message = "There is no parameter store here. Use a String parameter with the value itself."
        reader.findings.add(place.unsupported(message))
    elif type_name not in _TYPES:
        report = place.warning if _AWS_TYPE.fullmatch(type_name) else place.error  # AWS adds types.
        hint = reader.findings.suggest(type_name, _TYPES)
        reader.findings.add(report(f'"{type_name}" is not a type of parameter.{hint}'))
    return _SHAPES.get(type_name, "list" if "List" in type_name else "string")


def _constraints(
    reader: Reader,
    raw: dict[str, Any],
    choices: tuple[Value, ...],
    shape: ParameterShape,
    *,
    numeric: bool,
    aws: bool,
) -> Iterator[tuple[str, Callable[[], Constraint]]]:
    """Each constraint that applies to the type, with its key. A list's apply to its items."""

    def maker(make: Callable[..., Constraint], *arguments: Value) -> Callable[[], Constraint]:
        if shape == "list":
            return lambda: constraints.for_each_item(make(*arguments))
        return lambda: make(*arguments)

    if choices:
        as_text = to_aws_string if aws else str
        convert = (
            HEAT_CONVERTERS[shape] if shape == "boolean" else to_number if numeric else as_text
        )
        if shape == "list":  # An allowed value may be several items, such as "a,b".
            choices = tuple(item for each in choices for item in _items_of(each))
        yield "AllowedValues", maker(constraints.one_of, choices, convert)
    if numeric and raw.keys() & {"MinValue", "MaxValue"}:
        yield "MinValue", maker(constraints.in_range, raw.get("MinValue"), raw.get("MaxValue"))
    if shape == "string" and raw.keys() & {"MinLength", "MaxLength"}:
        yield "MinLength", maker(constraints.of_length, raw.get("MinLength"), raw.get("MaxLength"))
    if shape in ("string", "list") and not numeric and "AllowedPattern" in raw:
        matching = partial(constraints.matching, java=aws)
        yield "AllowedPattern", maker(matching, raw["AllowedPattern"], reader.clock)


def _items_of(choice: Value) -> list[Value]:
    return [*to_aws_list(choice)] if isinstance(choice, str) else [choice]


def read_interface(reader: Reader, template: Template, metadata: dict[str, Any]) -> None:
    """The console ignores what is wrong in here, so nothing in it stops a deploy."""
    interface = _within(metadata, "AWS::CloudFormation::Interface", dict)
    place = template.place / "Metadata" / "AWS::CloudFormation::Interface" / "ParameterGroups"
    for name, label in _within(interface, "ParameterLabels", dict).items():
        if name in template.parameters and (text := _within(label, "default", str)):
            template.parameters[name] = replace(template.parameters[name], label=text)
    ungrouped = dict(template.parameters)
    for index, group in enumerate(_within(interface, "ParameterGroups", list)):
        names = [str(name) for name in _within(group, "Parameters", list)]
        for position, name in enumerate(names):
            if name not in template.parameters:
                hint = reader.findings.suggest(name, template.parameters)
                here = place / index / "Parameters" / position
                reader.findings.add(here.warning(f'"{name}" is not a parameter.{hint}'))
        label = _within(_within(group, "Label", dict), "default", str)
        members = tuple(name for name in names if ungrouped.pop(name, None))
        template.parameter_groups.append(ParameterGroup(label, "", members))


def _within(parent: Any, key: str, kind: type) -> Any:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()
