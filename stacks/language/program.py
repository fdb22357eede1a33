"""A bundle, read and compiled. It never changes, and can be started any number of times."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from project.documents.diagnostics import Diagnostic, Findings, Refusal
from project.documents.document import Place
from stacks.language.binding import bind
from stacks.language.bundle import Bundle
from stacks.language.composites.expansion import expand
from stacks.language.context import Context
from stacks.language.library import Library
from stacks.language.offers import Offers
from stacks.language.parameters import Parameter, ParameterGroup
from stacks.language.run import Run
from stacks.language.schema import Schema
from stacks.language.scope import Scope, Setting
from stacks.language.template import Template


class Program:
    def __init__(self, bundle: Bundle, schemas: Mapping[str, Schema]) -> None:
        self.bundle = bundle
        self._schemas = schemas
        self._library = Library(bundle.entry, bundle.environments, bundle.files.get)
        root = self._root = self._library.root
        self.dialect: Literal["cfn", "hot"] | None = root.dialect.name if root else None
        self.description = root.description if root else ""
        self.parameter_groups: Sequence[ParameterGroup] = root.parameter_groups if root else ()
        self.diagnostics: list[Diagnostic] = self._library.findings.diagnostics
        self.missing = list(self._library.missing)
        self.set_by_environment = self._library.environment.parameters.keys()

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        if self._root is None:
            return {}
        offers = Offers(self._run()).of(self._root)
        return {
            name: replace(parameter, names=offers[name]) if name in offers else parameter
            for name, parameter in self._root.parameters.items()
        }

    def start(
        self, parameters: Mapping[str, Any], context: Context, *, lenient: bool = False
    ) -> Scope:
        """Raises Refusal with every fault of the files and of the parameters.
        When lenient, a parameter without a value is UNKNOWN."""
        findings = Findings()
        findings.add(*self.diagnostics)
        if self._root is None:
            raise Refusal(*self.diagnostics)
        values = self._bind(self._root, parameters, findings, lenient)
        findings.refuse_if_blocked()
        run = self._run()
        run.findings = findings
        return Scope(run, self._root, values, Setting(context, self._library.environment.registry))

    def rehearse(
        self, parameters: Mapping[str, Any], context: Context, findings: Findings
    ) -> Scope | None:
        """Like a lenient start, but this scope adds its faults to the findings and goes on."""
        findings.add(*self.diagnostics)
        if self._root is None:
            return None
        run = self._run()
        run.findings, run.checking = findings, True
        run.only_defaults = self.only_defaults(parameters)
        values = self._bind(self._root, parameters, findings, lenient=True)
        return Scope(run, self._root, values, Setting(context, self._library.environment.registry))

    def only_defaults(self, parameters: Mapping[str, Any]) -> bool:
        """Whether this is a template for AWS, to which nobody has given a parameter."""
        aws = self._root is not None and self._root.dialect.aws
        return aws and not parameters and not self.set_by_environment

    def _run(self) -> Run:
        return Run(self._library, self._schemas, expand)

    def _bind(
        self, root: Template, given: Mapping[str, Any], findings: Findings, lenient: bool
    ) -> dict[str, Any]:
        environment = self._library.environment
        written = environment.defaults | environment.parameters

        def place_of(name: str) -> Place:
            if name in written and name not in given and written[name].value is not None:
                return written[name].place
            if name in root.parameters:
                return root.parameters[name].place
            return root.place.key("parameters" if root.dialect.name == "hot" else "Parameters")

        return bind(root, given, place_of, findings, lenient=lenient)


def load(bundle: Bundle, schemas: Mapping[str, Schema]) -> Program:
    """Never raises: what is wrong with the files is in the program's diagnostics."""
    return Program(bundle, schemas)
