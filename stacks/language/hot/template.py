"""Reads a Heat Orchestration Template."""

from typing import Any, Final

from project.documents.diagnostics import Diagnostic, Refusal, Severity
from project.documents.document import Place
from stacks.language.compiler import Compiler, Names
from stacks.language.dialect import HOT_RELEASES, HOT_VERSIONS, Dialect
from stacks.language.functions.logic import condition_at
from stacks.language.hot.parameters import read_groups, read_parameter
from stacks.language.mentions import mentions_in_type
from stacks.language.reading import Reader, check_count, compiler_for, read_settings, words
from stacks.language.template import OutputEntry, Resource, Template

_CONDITIONS_SINCE: Final = "2016-10-14"
_SECTIONS: Final = (
    "heat_template_version", "description", "parameter_groups", "parameters", "resources",
    "outputs",
)  # fmt: skip
_SETTINGS: Final = {
    key: key for key in ("metadata", "deletion_policy", "update_policy", "external_id")
}
_RESOURCE_KEYS: Final = frozenset(
    {"type", "properties", "depends_on", "description", "condition", *_SETTINGS}
)
_OUTPUT_KEYS: Final = ("value", "description", "condition")


def read_hot(reader: Reader, root: Place) -> Template:
    data = root.document.data
    version = _version(reader, data["heat_template_version"], root / "heat_template_version")
    template = Template(root, Dialect("hot", version), words(data.get("description")))
    if tag := root.document.first_short_form:
        raise Refusal(Diagnostic(Severity.ERROR, tag, "HOT has no tags such as !Ref."))
    reader.check_keys(data, (*_SECTIONS, "conditions"), root, "a section of HOT")
    _check_age(reader, data, root, version, "conditions")
    parameters, conditions, resources, outputs = (
        reader.of_kind(dict, data.get(section) or None, root / section)
        for section in ("parameters", "conditions", "resources", "outputs")
    )
    check_count(resources, root / "resources")
    for name, raw, place in reader.entries(parameters, root / "parameters", "type"):
        template.parameters[name] = read_parameter(reader, name, raw, place, version)
    read_groups(reader, template, data)
    compiler = compiler_for(template, reader, Names((), resources, conditions))
    for name, raw in conditions.items():
        place = root / "conditions" / name
        template.body.conditions[name] = compiler.conditions.field(raw, place)
        if not (isinstance(raw, bool) or compiler.conditions.is_call(raw)):
            reader.error(place, f'The condition "{name}" must be true, false or a function.')
    reader.findings.add(*compiler.deferred)  # Those of conditions count even if nothing asks.
    reader.unproven += compiler.unproven
    for name, raw, place in reader.entries(resources, root / "resources", "type"):
        template.body.resources[name] = _resource(reader, compiler, name, raw, place)
    for name, raw, place in reader.entries(outputs, root / "outputs", "value"):
        template.body.outputs[name] = _output(reader, compiler, raw, place)
    return template


def _version(reader: Reader, raw: Any, place: Place) -> str:
    version = HOT_RELEASES.get(str(raw), str(raw))
    if version in HOT_VERSIONS:
        return version
    known = ", ".join([*HOT_VERSIONS, *HOT_RELEASES])
    reader.error(place, f'"{raw}" is not a version of HOT. The versions are {known}.')
    return HOT_VERSIONS[-1]


def _check_age(reader: Reader, raw: dict[str, Any], place: Place, version: str, *keys: str) -> None:
    for key in keys if version < _CONDITIONS_SINCE else ():
        if key in raw:
            reader.error(
                place.key(key), f'"{key}" needs heat_template_version {_CONDITIONS_SINCE}.'
            )


def _resource(
    reader: Reader, compiler: Compiler, name: str, raw: dict[str, Any], place: Place
) -> Resource:
    if "/" in name:
        reader.error(place, 'The name of a resource cannot hold "/".')
    for key, value in raw.items():
        if value is None and key in _RESOURCE_KEYS and key != "type":
            reader.error(place.key(key), f'"{key}" is empty. Give it a value, or remove it.')
    reader.check_keys(raw, _RESOURCE_KEYS, place, "a key of a resource")
    _check_age(reader, raw, place, compiler.dialect.version, "condition", "external_id")
    type_name, properties = reader.part(str, raw, "type", place), raw.get("properties")
    type_place, properties_place = place / "type", place / "properties"
    written = compiler.field(properties, properties_place)
    compiler.mentions += mentions_in_type(type_name, properties, type_place, properties_place)
    return Resource(
        name,
        type_name,
        place,
        type_place,
        written,
        reader.texts(raw, "depends_on", place),
        condition_at(compiler, raw, "condition", place),
        read_settings(compiler, raw, place, _SETTINGS),
    )


def _output(reader: Reader, compiler: Compiler, raw: dict[str, Any], place: Place) -> OutputEntry:
    for key in raw.keys() - _OUTPUT_KEYS:
        hint = reader.findings.suggest(key, _OUTPUT_KEYS)
        reader.findings.add(place.key(key).warning(f'An output has no use for "{key}".{hint}'))
    _check_age(reader, raw, place, compiler.dialect.version, "condition")
    value = compiler.field(raw.get("value"), place / "value")
    return OutputEntry(
        place,
        value,
        words(raw.get("description")),
        condition_at(compiler, raw, "condition", place),
        None,
    )
