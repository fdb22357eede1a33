"""Functions that read parameters and resources."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Final

from project.documents.diagnostics import Refusal, Severity
from project.documents.document import Place
from stacks.language.compiler import Builder, Compiler
from stacks.language.expressions import ABSENT, Arguments, Call, Constant, Expression, Misuse, Site
from stacks.language.functions.forms import expect, listed
from stacks.language.functions.text import aws_item
from stacks.language.limits import check_size
from stacks.language.paths import MISSED, follow
from stacks.language.values import UNKNOWN, Value, is_secret, opened, revealed, secret_if, shown

if TYPE_CHECKING:
    from stacks.language.links import Links
    from stacks.language.scope import Scope

_VARIABLE: Final = re.compile(r"\$\{([^${}]+)\}")


@dataclass(slots=True)
class ParameterValue(Expression):
    """A parameter, or the part of it that a path leads to."""

    place: Place
    argument: Expression

    def evaluate(self, scope: "Scope") -> Value:
        argument = opened(self.argument.value(scope))
        name, *path = argument if isinstance(argument, list) and argument else [argument]
        if name is UNKNOWN:
            return UNKNOWN
        key = revealed(name)
        if not isinstance(key, str) or key not in scope.values:
            hint = "" if is_secret(name) else scope.run.findings.suggest(key, scope.values)
            raise Refusal(self.place.error(f"{shown(name)} is not a parameter.{hint}"))
        value = follow(scope.values[key], path, text_indexes=True) if path else scope.values[key]
        if value is MISSED:
            scope.warn_of_missed_path(self.place, path, "empty text")
            return ""
        return secret_if(key is not name and is_secret(name), value)

    def parts(self) -> Iterable[Expression]:
        return (self.argument,)

    def link(self, links: "Links") -> None:
        self.argument.link(links)
        if isinstance(self.argument, Constant):
            links.parameter(self)


@dataclass(slots=True)
class Reference(Expression):
    """A resource's id or, for a Ref with a computed name, perhaps a parameter."""

    place: Place
    target: Expression
    or_parameter: bool = False

    def evaluate(self, scope: "Scope") -> Value:
        marked = self.target.value(scope)
        name = revealed(marked)
        if self.or_parameter and isinstance(name, str) and name in scope.values:
            return scope.values[name]
        resource = scope.find(marked, self.place)
        return resource.ref if resource else UNKNOWN

    def link(self, links: "Links") -> None:
        name = links.name(self.target, self.place)
        if links.forgiving:
            return
        if not (self.or_parameter and isinstance(name, str) and name in links.scope.values):
            links.resource(name, self.place)


@dataclass(slots=True)
class Attribute(Expression):
    place: Place
    target: Expression
    path: Sequence[Expression]
    """The attribute's name and the way into its value. Empty for all attributes."""

    def evaluate(self, scope: "Scope") -> Value:
        resource = scope.find(self.target.value(scope), self.place / 0)
        path = [step.value(scope) for step in self.path]
        if resource is None or UNKNOWN in path:
            return UNKNOWN
        value = resource.attribute(path, self.place / 1)
        if value is MISSED:
            scope.warn_of_missed_path(self.place, path, "null")
            return None
        return value

    def link(self, links: "Links") -> None:
        resource = links.resource(links.name(self.target, self.place), self.place / 0)
        for step in self.path:
            step.link(links)
        if resource and self.path:
            links.attribute(resource, self.path[0], self.place / 1)


def get_param(compiler: Compiler, site: Site, raw: Any) -> Expression:
    return ParameterValue(site.place, compiler.compile(raw, site.place))


def get_resource(compiler: Compiler, site: Site, raw: Any) -> Expression:
    return Reference(site.place, compiler.compile(raw, site.place))


def get_attr(*, whole: bool) -> Builder:
    form = listed("resource", "attribute", optional=int(whole), more=True)

    def build(compiler: Compiler, site: Site, raw: Any) -> Expression:
        form(raw)
        target, *path = compiler.arguments(raw, site.place).items
        return Attribute(site.place, target, path)

    return build


def ref(compiler: Compiler, site: Site, raw: Any) -> Expression:
    if compiler.is_call(raw):
        return Reference(site.place, compiler.compile(raw, site.place), or_parameter=True)
    if expect(raw, str, "its argument") == "AWS::NoValue":
        return Constant(ABSENT)
    if raw in compiler.names.parameters and (
        compiler.dialect.aws or raw not in compiler.names.resources
    ):
        return ParameterValue(site.place, Constant(raw))
    if compiler.dialect.aws and (
        fault := _unknown_resource(compiler, site.place, raw, or_parameter=True)
    ):
        return fault
    return Reference(site.place, Constant(raw))


def get_att(compiler: Compiler, site: Site, raw: Any) -> Expression:
    raw = raw.split(".", 1) if isinstance(raw, str) else raw
    if isinstance(raw, list) and len(raw) > 2 and all(isinstance(step, str) for step in raw):
        raw = [raw[0], ".".join(raw[1:])]
    listed("resource", "attribute")(raw)
    if isinstance(raw[0], str) and (fault := _unknown_resource(compiler, site.place / 0, raw[0])):
        return fault
    target, name = compiler.arguments(raw, site.place).items
    return Attribute(site.place, target, [name])


def _unknown_resource(
    compiler: Compiler, place: Place, name: str, *, or_parameter: bool = False
) -> Expression | None:
    names = compiler.names
    if name not in names.resources:
        choices = [*names.resources, *names.parameters] if or_parameter else names.resources
        what = "a resource or parameter" if or_parameter else "a resource"
        message = f'"{name}" is not {what}.{compiler.findings.suggest(name, choices)}'
    elif compiler.for_conditions is None:
        message = f'"{name}" is a resource, which a condition or rule cannot read.'
    else:
        return None
    return compiler.fault(place.error(message))


def substitute(compiler: Compiler, site: Site, raw: Any) -> Expression:
    variables: Any = {}
    template, place = raw, site.place
    if isinstance(raw, list):
        listed("text", "variables", optional=1)(raw)
        template, variables, place = raw[0], raw[1] if raw[1:] else {}, site.place / 0
    if compiler.is_call(template):
        raise Misuse("with a computed text is not supported", severity=Severity.UNSUPPORTED)
    given = {
        name: compiler.compile(value, site.place / 1 / name)
        for name, value in expect(variables, dict, "its variables").items()
    }
    pieces = _VARIABLE.split(expect(template, str, "its text"))
    check_size(values=len(pieces))
    for name in map(str.strip, pieces[1::2]):
        if name not in given and not name.startswith("!"):
            given[name] = (get_att if "." in name else ref)(compiler, Site(site.name, place), name)
    texts = Constant(pieces)
    return Call(site, partial(_fill, names=list(given)), Arguments([texts, *given.values()]))


def _fill(arguments: list[Value], names: list[str]) -> str:
    pieces, values = list(arguments[0]), dict(zip(names, arguments[1:], strict=True))
    pieces[1::2] = [
        "${" + name.replace("!", "", 1) + "}"
        if name.strip().startswith("!")
        else aws_item(values[name.strip()])
        for name in pieces[1::2]
    ]
    check_size(characters=sum(map(len, pieces)))
    return "".join(pieces)
