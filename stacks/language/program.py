"""A bundle, read and compiled. It can be started any number of times."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from project.documents.diagnostics import Diagnostic, Findings, Refusal, Severity
from project.documents.document import Place
from stacks.language.binding import bind
from stacks.language.bundle import Bundle
from stacks.language.composites.expansion import expand
from stacks.language.context import Catalogue, Context
from stacks.language.library import Library
from stacks.language.offers import Offers
from stacks.language.parameters import Parameter, ParameterGroup
from stacks.language.run import Run
from stacks.language.schema import Schema
from stacks.language.scope import Scope, Setting
from stacks.language.template import Template
from stacks.language.tosca.translator import Translation, translate


class Program:
    def __init__(self, bundle: Bundle, schemas: Mapping[str, Schema]) -> None:
        self.bundle = bundle
        self._schemas = schemas
        self.library = Library(bundle.entry, bundle.environments, bundle.files.get)
        root = self._root = self.library.root
        self.dialect: Literal["cfn", "hot", "tosca"] | None = (
            "tosca" if self.library.is_tosca else root.dialect.name if root else None
        )
        self.description = root.description if root else ""
        self.parameter_groups: Sequence[ParameterGroup] = root.parameter_groups if root else ()
        self.diagnostics: list[Diagnostic] = self.library.findings.diagnostics
        self.missing = list(self.library.missing)
        self.picks: Mapping[str, str] = {}
        """The flavors and images that TOSCA's latest start picked."""
        self.set_by_environment = self.library.environment.parameters.keys()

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
        prepared = self._prepare(self._root, values, context, findings)
        findings.refuse_if_blocked()
        assert prepared is not None
        return Scope(*prepared, Setting(context, self.library.environment.registry))

    def rehearse(
        self, parameters: Mapping[str, Any], context: Context, findings: Findings
    ) -> Scope | None:
        """Like a lenient start, but this scope adds its faults to the findings and goes on."""
        findings.add(*self.diagnostics)
        if self._root is None:
            return None
        values = self._bind(self._root, parameters, findings, lenient=True)
        if (prepared := self._prepare(self._root, values, context, findings)) is None:
            return None
        prepared[0].checking, prepared[0].only_defaults = True, self.only_defaults(parameters)
        return Scope(*prepared, Setting(context, self.library.environment.registry))

    def translate(
        self, parameters: Mapping[str, Any], catalogue: Catalogue | None = None
    ) -> Translation:
        """TOSCA as HOT. A parameter may lack a value. Raises Refusal if anything is wrong;
        what is only unsupported is among the translation's diagnostics."""
        findings = Findings()
        findings.add(*self.diagnostics)
        if self._root is None:
            raise Refusal(*self.diagnostics)
        declared = self._root.parameters
        for name in parameters.keys() - declared.keys():
            message = f'"{name}" is not an input, so its value is not used.'
            findings.add(self._root.place.warning(message + findings.suggest(name, declared)))
        given = {name: value for name, value in parameters.items() if name in declared}
        values = self._bind(self._root, given, findings, lenient=True)
        if (translation := self._translate(values, catalogue)) is None:
            raise Refusal(self._root.place.error("This is not a TOSCA template."))
        findings.add(*translation.diagnostics, *translation.obstacles)
        if not self._is_sound(findings):
            findings.refuse_if_blocked()
        # A script that is not at hand keeps nothing from being translated.
        absent = {*self.library.absences, *translation.obstacles}
        found = [
            replace(d, severity=Severity.WARNING) if d in absent else d
            for d in findings.diagnostics
        ]
        return replace(translation, diagnostics=[*found, *translation.gaps])

    def _translate(self, values: dict[str, Any], catalogue: Catalogue | None) -> Translation | None:
        tosca = self.library.tosca
        return translate(*tosca, values, catalogue) if tosca else None

    def _is_sound(self, findings: Findings) -> bool:
        """Whether a translation means anything, so that its own faults are worth telling."""
        tosca = self.library.tosca
        is_wrong = any(each.severity is Severity.ERROR for each in findings.diagnostics)
        return tosca is not None and tosca[0].files.complete and not is_wrong

    def _prepare(
        self, root: Template, values: dict[str, Any], context: Context, findings: Findings
    ) -> tuple[Run, Template, dict[str, Any]] | None:
        """What a scope is made from. None if TOSCA's faults, now in the findings, prevent it."""
        library = self.library
        if translation := self._translate(values, context.catalogue):
            findings.add(*translation.diagnostics, *translation.obstacles)
            if not (translation.can_run and self._is_sound(findings)):
                return None
            library, root = library.with_translation(translation.documents, findings)
            values, self.picks = translation.parameters, translation.picks
        return Run(library, self._schemas, expand, findings=findings), root, values

    def only_defaults(self, parameters: Mapping[str, Any]) -> bool:
        """Whether this is a template for AWS, to which nobody has given a parameter."""
        aws = self._root is not None and self._root.dialect.aws
        return aws and not parameters and not self.set_by_environment

    def _run(self) -> Run:
        return Run(self.library, self._schemas, expand)

    def _bind(
        self, root: Template, given: Mapping[str, Any], findings: Findings, lenient: bool
    ) -> dict[str, Any]:
        environment = self.library.environment
        written = environment.defaults | environment.parameters

        def place_of(name: str) -> Place:
            if name in written and name not in given and written[name].value is not None:
                return written[name].place
            if name in root.parameters:
                return root.parameters[name].place
            sections = {"hot": "parameters", "cfn": "Parameters", "tosca": "inputs"}
            return root.place.key(sections[root.dialect.name])

        return bind(root, given, place_of, findings, lenient=lenient)


def load(bundle: Bundle, schemas: Mapping[str, Schema]) -> Program:
    """Never raises: what is wrong with the files is in the program's diagnostics."""
    return Program(bundle, schemas)
