"""Everything that can be said of a program before anything is made, in one pass."""

from collections.abc import Mapping
from typing import Any

from project.documents.diagnostics import Diagnostic, Findings, Refusal, Severity
from stacks.language.context import Context
from stacks.language.program import Program
from stacks.language.scope import Definition, Scope
from stacks.language.values import UNKNOWN


def check(program: Program, parameters: Mapping[str, Any], context: Context) -> list[Diagnostic]:
    findings = Findings()
    try:
        if scope := program.rehearse(parameters, context, findings):
            _walk(scope, findings)
            scope.outputs()
    except Refusal as refusal:
        findings.add(*refusal.diagnostics)
    return sorted(findings.diagnostics, key=lambda each: (each.position, each.message))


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
            findings.add(*(fault for fault in faults if fault.severity is Severity.ERROR))


def _visit(definition: Definition, findings: Findings) -> None:
    resolved = definition.resolve()
    if definition.composite and (members := definition.expand(resolved, UNKNOWN)):
        _walk(members, findings)
        members.finish()
