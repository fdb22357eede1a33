"""Everything that can be said of a program before anything is made, in one pass."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from project.documents.diagnostics import Diagnostic, Findings, LimitReached, Severity
from stacks.language.context import Context
from stacks.language.program import Program
from stacks.language.scope import Definition, Scope
from stacks.language.values import UNKNOWN

Examiner: TypeAlias = Callable[[Context], Iterable[Diagnostic]]
"""Finds what the language cannot, such as what the types object to."""


def check(
    program: Program,
    parameters: Mapping[str, Any],
    context: Context,
    examine: Examiner = lambda context: (),
) -> list[Diagnostic]:
    findings = Findings()
    try:
        _rehearse(program, parameters, context, examine, findings)
        found = findings.diagnostics
        if program.only_defaults(parameters) and any(map(_is_error, found)):
            certain = Findings()
            _rehearse(program, parameters, replace(context, vague=True), examine, certain)
            found = [_excused(each, certain, context) for each in found]
    except LimitReached as refusal:
        found = [*findings.diagnostics, *refusal.diagnostics]
    return sorted(found, key=lambda each: (each.position, each.message))


def _is_error(diagnostic: Diagnostic) -> bool:
    return diagnostic.severity is Severity.ERROR


def _excused(diagnostic: Diagnostic, certain: Findings, context: Context) -> Diagnostic:
    """Templates for AWS often have defaults such as "x.x.x.x/x", or suit only some regions."""
    if not _is_error(diagnostic) or diagnostic in certain:
        return diagnostic
    message = f"{diagnostic.message} (With the default parameters, in {context.region}.)"
    return Diagnostic(Severity.UNSUPPORTED, diagnostic.position, message)


def _rehearse(
    program: Program,
    parameters: Mapping[str, Any],
    context: Context,
    examine: Examiner,
    findings: Findings,
) -> None:
    with findings.gathering():
        if scope := program.rehearse(parameters, context, findings):
            _walk(scope, findings)
            scope.outputs()
    places = {(each.position, each.severity) for each in findings.diagnostics}
    findings.add(
        *(each for each in examine(context) if (each.position, each.severity) not in places)
    )


def _walk(scope: Scope, findings: Findings) -> None:
    for definition in scope.resources.values():
        with findings.gathering():
            _visit(definition, findings)
    if not scope.checks_every_branch:
        return
    for name, (_, place) in scope.body.conditions.items():
        with findings.gathering():
            scope.conditions.named(name, place)
    for definition in scope.declared.values():
        if definition.enabled is False:
            faults = definition.structure_faults()
            findings.add(*(fault for fault in faults if _is_error(fault)))


def _visit(definition: Definition, findings: Findings) -> None:
    resolved = definition.resolve()
    if definition.composite and (members := definition.expand(resolved, UNKNOWN)):
        _walk(members, findings)
        members.finish()
