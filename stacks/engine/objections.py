"""Nothing is silently ignored: what a provider cannot honour is said, and of which property."""

from collections.abc import Iterator

from nodes.assets.compare import irreversible
from nodes.names import Named
from project.documents.diagnostics import Diagnostic, Severity, did_you_mean
from stacks.engine.matching import Part, Target, has_later
from stacks.language.scope import Definition
from stacks.resources.base import Invalid, Type


def as_diagnostic(invalid: Invalid, definition: Definition) -> Diagnostic:
    severity = Severity.UNSUPPORTED if invalid.unsupported else Severity.ERROR
    return Diagnostic(severity, definition.position_of(invalid.property), str(invalid))


def _asked_for(part: Part) -> list[str]:
    spec = part.spec
    return [
        name
        for name, each in type(spec).model_fields.items()
        if getattr(spec, name) != each.default
    ]


def notes(part: Part, kind: Type, target: Target) -> Iterator[str]:
    handler = target.handlers[part.spec.kind]
    harmless = handler.harmless
    if handler.note:
        yield handler.note
    for name in _asked_for(part):
        if name in harmless and (source := kind.sources.get(name)):
            yield f"{source}: {harmless[name]}"


def objections(part: Part, kind: Type, target: Target) -> Iterator[Invalid]:
    spec, handler = part.spec, target.handlers[part.spec.kind]

    def about(name: str, message: str, unsupported: bool = True) -> Invalid:
        return Invalid(kind.sources.get(name, ""), message, unsupported=unsupported)

    for name in _asked_for(part):
        if name not in handler.honours | handler.ignored(spec):
            yield about(
                name, f"The provider {target.name} cannot honour {kind.sources.get(name, name)}."
            )
    unknown = [named for named in part.resolution.names if named.used is None]
    for named in unknown:
        yield about(named.field, _no_such(named, target))
    for name, reason in () if unknown else handler.objections(spec):
        if not has_later(getattr(spec, name, "")):
            yield about(name, reason)
    for name, reason in irreversible(part.asset, spec).items() if part.asset else ():
        yield about(name, reason, unsupported=False)


def _no_such(named: Named, target: Target) -> str:
    what = "external network" if named.what == "external" else named.what
    if target.names.is_ambiguous(named.what, named.asked):
        return f'The provider {target.name} has several {what}s called "{named.asked}". Give an id.'
    hint = did_you_mean(named.asked, target.names.offers[named.what])
    return f'The provider {target.name} has no {what} "{named.asked}".{hint}'
