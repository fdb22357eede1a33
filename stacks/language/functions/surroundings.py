"""Functions that read what lies around the template: files, mappings, zones, other stacks."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Final

from project.documents.diagnostics import Refusal
from project.documents.document import Place, decode
from project.documents.uploads import locate
from stacks.language.compiler import Builder, Compiler
from stacks.language.expressions import ABSENT, Call, Constant, Expression, Misuse, Site
from stacks.language.functions.forms import expect, listed
from stacks.language.scalars import aws_text
from stacks.language.template import Mention
from stacks.language.values import UNKNOWN, Value, shown

if TYPE_CHECKING:
    from stacks.language.scope import Scope

_FACADE: Final = ("metadata", "deletion_policy", "update_policy")


def get_file(compiler: Compiler, site: Site, raw: Any) -> Expression:
    if isinstance(raw, str):
        compiler.mentions.append(Mention(raw, site.place, is_template=False))
    return Call(site, _read_file, compiler.compile(raw, site.place), scoped=True)


def file_text(key: str, data: bytes) -> str:
    """What get_file gives. A script that was saved on Windows must still run."""
    return decode(key, data).replace("\r\n", "\n")


def _read_file(name: Value, scope: "Scope", place: Place) -> Value:
    key = locate(expect(name, str, "the file's name"), place.document.file)
    data = scope.run.library.read(key) if key else None
    if key is None or data is None:
        if key in scope.run.library.missing or (key is None and scope.run.checking):
            return UNKNOWN  # The library has reported it.
        raise Misuse("names a file that is not in the bundle", shown(name))
    try:
        return file_text(key, data)
    except Refusal:  # The library has checked its size, so only the encoding can be wrong.
        message = "The file is not UTF-8 or UTF-16 text, so this gives its Base64, as Heat does."
        scope.run.findings.add(place.warning(message))
        return base64.encodebytes(data).decode()


def find_in_map(compiler: Compiler, site: Site, raw: Any) -> Expression:
    listed("mapping", "top key", "second key", "{DefaultValue: …}", optional=1)(raw)
    if raw[3:] and not (isinstance(raw[3], dict) and list(raw[3]) == ["DefaultValue"]):
        raise Misuse("takes {DefaultValue: …} as its fourth argument")
    mappings = compiler.names.mappings
    if isinstance(raw[0], str) and raw[0] not in mappings:
        message = f'"{raw[0]}" is not a mapping.{compiler.findings.suggest(raw[0], mappings)}'
        return compiler.fault((site.place / 0).error(message))
    keys = compiler.arguments(raw[:3], site.place)
    found = Call(site, partial(_look_up, may_miss=bool(raw[3:])), keys, scoped=True)
    if not raw[3:]:
        return found
    return Fallback(
        found, compiler.compile(raw[3]["DefaultValue"], site.place / 3 / "DefaultValue")
    )


@dataclass(slots=True)
class Fallback(Expression):
    """The second is evaluated only if it is needed, since it may be a lookup that misses."""

    first: Expression
    second: Expression

    def evaluate(self, scope: "Scope") -> Value:
        value = self.first.evaluate(scope)
        return self.second.evaluate(scope) if value is ABSENT else value

    def parts(self) -> Iterable[Expression]:
        return self.first, self.second


def _look_up(arguments: list[Value], scope: "Scope", place: Place, *, may_miss: bool) -> Value:
    found: Value = scope.template.mappings
    keys = [expect(aws_text(key), str, "each key") for key in arguments]
    for depth, key in enumerate(keys):
        if isinstance(found, dict) and key in found:
            found = found[key]
        elif may_miss:
            return ABSENT
        else:
            hint = scope.run.findings.suggest(key, found if isinstance(found, dict) else ())
            within = ".".join(["Mappings", *keys[:depth]])
            raise Misuse("misses a key", f"{within} has no {shown(key)}.{hint}")
    return found


def zones(region: Value, scope: "Scope", place: Place) -> Value:
    context = scope.context
    if context.vague:
        return UNKNOWN
    if context.zones and region in (None, "", context.region):
        return list(context.zones)
    region = expect(region or context.region, str, "its region")
    return [region + letter for letter in ("abcdef" if region == "us-east-1" else "abc")]


def import_value(name: Value, scope: "Scope", place: Place) -> Value:
    exports = scope.context.exports
    expect(name, str, "the export's name")
    if exports is not None and name not in exports:
        hint = scope.run.findings.suggest(name, exports)
        raise Misuse("names what no stack of this network exports", f"{shown(name)}.{hint}")
    scope.imports.add(name)
    return UNKNOWN if exports is None else exports[name]


def facade(*spellings: str) -> Builder:
    def read(setting: str, scope: "Scope", place: Place) -> Value:
        if scope.facade is None:
            raise Misuse("works only in a template that another one uses as a type")
        return getattr(scope.facade, setting)

    def build(compiler: Compiler, site: Site, raw: Any) -> Expression:
        names = spellings or _FACADE
        if raw not in names:
            raise Misuse(f"takes one of {', '.join(names)}")
        return Call(site, read, Constant(_FACADE[names.index(raw)]), scoped=True)

    return build


def account_lookup(compiler: Compiler, site: Site, raw: Any) -> Expression:
    message = f"{site.name} asks the AWS account, so this rule is not checked here."
    compiler.findings.add(site.place.warning(message))
    return Constant(UNKNOWN)
