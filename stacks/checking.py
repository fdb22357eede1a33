"""Checks a template without a job. It is quick and bounded, so a view may do it."""

import uuid
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from nodes.drivers.simulator.driver import Simulator
from nodes.models import Provider
from nodes.names import Names
from project.documents.diagnostics import Diagnostic, Refusal
from project.jobs.masking import Masker
from project.networks.access import Access
from stacks.engine import secrecy
from stacks.engine.leftovers import Occasion
from stacks.engine.matching import Matcher, Target
from stacks.engine.planner import Planner
from stacks.engine.records import Records
from stacks.inputs import context_for, listed_catalogue, parameters_with_kept
from stacks.language.check import check
from stacks.language.context import Context
from stacks.language.program import Program


def findings(
    program: Program, parameters: Mapping[str, Any], provider: Provider | None
) -> list[Diagnostic]:
    """The language's findings and the types', and with a provider, what that cannot honour."""
    context = context_for(provider, "stack", uuid.UUID(int=0), None) if provider else Context()
    if provider and program.dialect == "tosca":
        context = replace(context, catalogue=listed_catalogue(provider))
    target = Target.of(provider) if provider else _anywhere()
    return check(program, parameters, context, partial(_planned, program, parameters, target))


def _planned(
    program: Program, parameters: Mapping[str, Any], target: Target, context: Context
) -> list[Diagnostic]:
    try:
        scope, mask = program.start(parameters, context, lenient=True), Masker()
        secrecy.learn_sources(mask, dict(scope.parameters))
        planner = Planner(Matcher(Records(), target, "stack", revisiting=False), mask)
        return planner.plan(scope, Occasion()).findings
    except Refusal:
        return []  # The language has said why.


def _anywhere() -> Target:
    """The simulator honours every field and takes every name."""
    handlers = Simulator("", Simulator.settings_class()).handlers
    return Target("simulator", handlers, Names.anything(), Context().region, "", simulated=True)


def refuse_what_is_plainly_wrong(
    access: Access,
    name: str,
    provider: Provider,
    program: Program,
    parameters: Mapping[str, Any],
    keep_parameters: bool,
) -> None:
    """Raises Refusal for bad syntax, parameters or references. The job's plan finds the rest."""
    stack = access.network.stacks.live().filter(name=name).first()
    if keep_parameters and stack and stack.revision:
        parameters = parameters_with_kept(program, parameters, stack.revision)
    context = context_for(provider, name, stack.id if stack else uuid.uuid4(), None)
    try:
        program.start(parameters, context)
    except Refusal as refusal:
        raise Refusal(*dict.fromkeys([*program.diagnostics, *refusal.diagnostics])) from None
    if any(each.blocks for each in program.diagnostics):
        raise Refusal(*program.diagnostics)
