"""The files of a bundle, each read once, starting from the entry and its environments."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Final

from project.documents import limits
from project.documents.diagnostics import (
    Diagnostic,
    Findings,
    LimitReached,
    Position,
    Refusal,
    Severity,
)
from project.documents.document import Document
from project.documents.uploads import is_url, locate
from stacks.language.cfn.template import read_cfn
from stacks.language.dialect import TOSCA
from stacks.language.environment import Environment, Given
from stacks.language.hot.template import read_hot
from stacks.language.parameters import ParameterGroup
from stacks.language.patterns import PatternClock
from stacks.language.reading import Reader
from stacks.language.template import Mention, Template
from stacks.language.tosca.definitions.files import is_tosca
from stacks.language.tosca.topology.service import Service
from stacks.language.tosca.translation.choices import Choices
from stacks.language.tosca.written import Written

_CFN_MARKS: Final = ("AWSTemplateFormatVersion", "HeatTemplateFormatVersion", "Resources")


def is_template(data: Any) -> bool:
    return isinstance(data, dict) and any(
        key in data for key in ("heat_template_version", *_CFN_MARKS)
    )


def read_template(reader: Reader, document: Document) -> Template:
    data = document.data
    reader.findings.add(*document.warnings)
    if is_template(data):
        return (read_hot if "heat_template_version" in data else read_cfn)(reader, document.root)
    if is_tosca(data):
        raise Refusal(document.root.unsupported("A TOSCA template cannot be nested in another."))
    message = 'This is not a template: it has neither "heat_template_version" nor "Resources".'
    raise Refusal(document.root.error("The file is empty." if data is None else message))


class Library:
    def __init__(
        self,
        entry: str,
        environments: Sequence[str],
        read: Callable[[str], bytes | None],
        pinned: Iterable[str] = (),
    ) -> None:
        self.findings = Findings()
        self.environment = Environment()
        self.files: dict[str, bytes] = {}
        """Those that were named."""
        self.missing: dict[str, None] = {}
        self.templates: dict[str, Template | None] = {}
        """None for one that could not be read."""
        self.read = read
        self.clock = PatternClock()
        self._reader = Reader(self.findings, self.clock)
        self._size = self._values = 0
        self.root: Template | None = None
        self.absences: list[Diagnostic] = []
        self.is_tosca = False
        self.tosca: tuple[Service, Choices] | None = None
        try:
            self._load(entry, environments)
            for url in pinned:
                self.take(url)
            self._reader.finish()
        except LimitReached as refusal:
            self.findings.add(*refusal.diagnostics)
            self.root = None

    def adopt(self, reader: Reader, template: Template) -> Template:
        """Gives a template the defaults of the environment."""
        self._set_defaults(reader, template, self.environment.defaults)
        return template

    def with_translation(
        self, documents: Sequence[Document], findings: Findings
    ) -> tuple["Library", Template]:
        """A copy that also has these templates, and the first of them."""
        other = copy.copy(self)
        other.findings, other.missing = findings, dict(self.missing)
        other.templates = {
            key: each for key, each in self.templates.items() if not each or each.dialect != TOSCA
        }
        other.absences, reader = [], Reader(findings, self.clock)
        templates = [read_hot(reader, each.root) for each in documents]
        other.templates |= {each.file: each for each in templates}
        for mention in (each for template in templates for each in template.mentions):
            key = locate(mention.name, mention.place.document.file)
            if key and not (mention.is_template or key in self.files or key in self.missing):
                other.lack(Written(mention.name, mention.place), key)
        return other, templates[0]

    def lack(self, name: Written, key: str | None) -> None:
        """TOSCA may find its files in other ways, so a template without one is not wrong."""
        if key is not None:
            self.missing[key] = None
        self.absences.append(absence(Mention(*name, is_template=False, required=False), key))
        self.findings.add(self.absences[-1])

    def _load(self, entry: str, environments: Sequence[str]) -> None:
        root = self.root = self._template(entry, is_entry=True)
        declared = root.parameters if root else {}
        for file in environments:
            if document := self.document(file):
                self.findings.add(*document.warnings)
                self.environment.add(self._reader, document.root, declared)
        if root is None:
            return
        self.root = replace(self.adopt(self._reader, root), parameters=dict(declared))
        self._set_defaults(self._reader, self.root, self.environment.parameters)
        for name, given in self.environment.parameters.items():
            if name not in declared:
                hint = self.findings.suggest(name, declared)
                self._reader.error(given.place, f'"{name}" is not a parameter of {entry}.{hint}')
        waiting = [*root.mentions, *self.environment.mentions]
        for mention in waiting:
            key = self._find(mention)
            if (
                key
                and mention.is_template
                and key not in self.templates
                and (found := self._template(key))
            ):
                waiting += self.adopt(self._reader, found).mentions

    def _set_defaults(self, reader: Reader, template: Template, values: dict[str, Given]) -> None:
        for name, parameter in template.parameters.items():
            if name in self.environment.hidden:
                parameter = replace(parameter, secret=True)
            if name in values:
                parameter = reader.with_default(parameter, *values[name], verify=False)
            template.parameters[name] = parameter

    def _find(self, mention: Mention) -> str | None:
        key = locate(mention.name, mention.place.document.file)
        if key is not None and self.take(key):
            return key
        if mention.guessed:
            return None
        if key is not None:
            self.missing[key] = None
        if mention.required:
            self.findings.add(absence(mention, key))
        return None

    def take(self, key: str) -> bool:
        if (
            key not in self.files
            and key not in self.missing
            and (data := self.read(key)) is not None
        ):
            self.files[key] = data
            self._size += len(data)
            for past, message in (
                (len(data) > limits.FILE_BYTES, limits.TOO_LARGE),
                (self._size > limits.BUNDLE_BYTES, limits.BUNDLE_TOO_LARGE),
                (len(self.files) > limits.BUNDLE_FILES, limits.TOO_MANY_FILES),
            ):
                if past:
                    raise LimitReached(Diagnostic(Severity.ERROR, Position(key), message))
        return key in self.files

    def document(self, key: str) -> Document | None:
        if not self.take(key):
            self.missing[key] = None
            self.findings.add(Diagnostic(Severity.ERROR, Position(key), "The file is missing."))
            return None
        with self.findings.gathering():
            document = Document(key, self.files[key])
            self._values += document.size
            if self._values > limits.BUNDLE_VALUES:
                raise LimitReached(document.root.error(limits.BUNDLE_TOO_MANY_VALUES))
            return document
        return None

    def _template(self, key: str, *, is_entry: bool = False) -> Template | None:
        self.templates[key] = None
        if document := self.document(key):
            with self.findings.gathering():
                if is_entry and is_tosca(document.data):
                    self.templates[key] = self._read_tosca(document)
                else:
                    self.templates[key] = read_template(self._reader, document)
        return self.templates[key]

    def _read_tosca(self, document: Document) -> Template:
        self.is_tosca = True
        self.findings.add(*document.warnings)
        service = Service(self._reader, self, document)
        topology, choices = service.topology, Choices(service.topology)
        self.tosca = service, choices
        inputs = {name: each.parameter for name, each in topology.inputs.items()}
        groups = [
            ParameterGroup("Inputs", "", tuple(inputs)),
            ParameterGroup("Choices", "These may be left empty.", tuple(choices.parameters)),
        ]
        parameters = inputs | choices.parameters
        return Template(topology.place, TOSCA, topology.description, parameters, groups)


def absence(mention: Mention, key: str | None) -> Diagnostic:
    place = mention.place
    report = place.error if mention.required else place.unsupported
    if key is None:
        if mention.name.startswith(("../", "./")):  # It is right with a folder that holds both.
            report = place.unsupported
        advice = "Use a relative path, and upload (or give as --root) a folder that holds it."
        return report(f'"{mention.name}" is outside the bundle. {advice}')
    if is_url(key):
        return place.unsupported(f"{key} is not in the bundle. Upload it, fetch it or map it.")
    return report(f'The file "{key}" is missing.')
