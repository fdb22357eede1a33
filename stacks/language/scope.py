"""One template with its parameters' values: its resources in order, and its outputs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from project.documents.diagnostics import (
    Diagnostic,
    Findings,
    LimitReached,
    Position,
    Refusal,
    Severity,
)
from project.documents.document import Place
from stacks.language.conditions import Conditions
from stacks.language.context import Context, pseudo_parameters
from stacks.language.definition import Definition, Resolved
from stacks.language.expressions import Invalid
from stacks.language.limits import Survey
from stacks.language.links import Links, in_order
from stacks.language.registry import Registry
from stacks.language.run import Run
from stacks.language.scalars import aws_text
from stacks.language.template import Field, OutputEntry, Resource, Template
from stacks.language.values import UNKNOWN, Value, is_secret, revealed, secret_if, shown, unmarked

__all__ = ["Definition", "Output", "Resolved", "Scope"]


@dataclass(frozen=True, slots=True)
class Output:
    value: Value
    description: str
    place: Place
    export: str | None = None
    """None too while the name is not known."""
    error: str = ""

    @property
    def position(self) -> Position:
        return self.place.position


@dataclass(frozen=True, slots=True)
class Setting:
    """Where in the tree of stacks a scope is."""

    context: Context
    registry: Registry
    prefix: str = ""
    facade: Resolved | None = None


class Scope:
    """Raises Refusal for unknown types and references, cycles and broken rules."""

    def __init__(
        self, run: Run, template: Template, parameters: dict[str, Value], setting: Setting
    ) -> None:
        self.run = run
        self.template = template
        self.parameters = parameters
        self.context, self.registry = setting.context, setting.registry
        self.prefix, self.facade = setting.prefix, setting.facade
        self.values = (
            pseudo_parameters(self.context, hot=template.dialect.name == "hot") | parameters
        )
        if self.context.vague:
            self.values = dict.fromkeys(self.values, UNKNOWN)
        self.checks_every_branch = run.checking and template.dialect.aws
        self.incomplete = False
        """A loop could not be written out yet, so a name that seems unknown may not be."""
        self.conditions = Conditions(self)
        self.declared: dict[str, Definition] = {}
        """With those whose condition is false."""
        self.resources: Mapping[str, Definition] = {}
        self.body = template.body
        if run.checking:
            self._prepare()
        else:
            self._prepare_or_refuse()

    @property
    def imports(self) -> set[str]:
        return self.run.imports

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.run.findings.diagnostics

    @property
    def nested_exports(self) -> list[Output]:
        """The exported outputs of the nested stacks that have finished."""
        return self.run.nested_exports

    def finish(self) -> None:
        """Settles the composite whose members these are. The root has none."""

    def outputs(self) -> dict[str, Output]:
        """As in Heat, an output that fails is null, with its error. On AWS it raises Refusal."""
        outputs = {}
        faults: list[Diagnostic] = []
        aws = self.template.dialect.aws
        for name, entry in self.body.outputs.items():
            try:
                if output := self._output(entry):
                    outputs[name] = output
            except LimitReached:
                raise
            except Refusal as refusal:
                first = refusal.diagnostics[0]
                if (
                    aws
                    or isinstance(refusal, Invalid)
                    or first.severity is Severity.UNSUPPORTED
                    or first in self.run.findings
                ):
                    faults += refusal.diagnostics
                else:
                    outputs[name] = Output(
                        None, entry.description, entry.place, error=first.message
                    )
                    message = f'The output "{name}" is null: {first.message}'
                    self.run.findings.add(Diagnostic(Severity.WARNING, first.position, message))
        if faults := [*faults, *_repeated_exports(outputs)]:
            raise Refusal(*faults)
        return outputs

    def find(self, marked: Value, place: Place) -> Definition | None:
        """None while it is not known which resource is meant, or whether it will be there."""
        name = revealed(marked)
        found = self.declared.get(name) if type(name) is str else None
        if found and found.enabled is not False:
            return found
        if name is UNKNOWN or self.incomplete:
            return None
        raise Refusal(self.absence(marked, place))

    def absence(self, marked: Value, place: Place) -> Diagnostic:
        if not isinstance(marked, str) or marked not in self.declared:
            hint = (
                self.run.findings.suggest(marked, self.declared) if isinstance(marked, str) else ""
            )
            return place.error(f"{shown(marked)} is not a resource.{hint}")
        return place.error(f'"{marked}" is not made, because its condition is false.')

    def measure(self, value: Value, place: Place, *, kept: bool = True) -> Survey:
        found = self.run.measure(value, place, kept=kept)
        if found.dynamic and self.template.dialect.aws:
            message = "Dynamic references ({{resolve:…}}) are not supported. Use a parameter."
            raise Refusal(place.unsupported(message))
        return found

    def warn_of_missed_path(self, place: Place, path: list[Value], result: str) -> None:
        steps = ", ".join(map(shown, path))
        self.run.findings.add(
            place.warning(f"The path [{steps}] leads nowhere, so this gives {result}.")
        )

    def _prepare_or_refuse(self) -> None:
        shared, own = self.run.findings, Findings()
        self.run.findings = own
        try:
            self._prepare()
        finally:
            self.run.findings = shared
        shared.add(*(each for each in own.diagnostics if not each.blocks))
        own.refuse_if_blocked()

    def _prepare(self) -> None:
        links, run = Links(self), self.run
        for applies, test, message in self.template.assertions:
            if links.truth(applies) is True and links.truth(test) is False:
                run.findings.add(
                    (test.place.warning if run.only_defaults else test.place.error)(message)
                )
        if self.template.unroll:
            self.body = self.template.unroll(self)
        run.admit(self.body, len(self.parameters), self.template.place)
        for name, entry in self.body.resources.items():
            self.declared[name] = self._define(entry, links)
        for definition in self.declared.values():
            self._link(definition, links)
        links.needs, links.forgiving = set(), not self.template.dialect.aws
        for output in self.body.outputs.values():
            taken = links.truth(output.condition)
            for written in filter(None, (output.value, output.export)):
                links.follow(written.expression, taken=taken)
        enabled = {name: each for name, each in self.declared.items() if each.enabled is not False}
        self.resources, cycles = in_order(enabled)
        run.findings.add(*cycles)

    def _define(self, entry: Resource, links: Links) -> Definition:
        enabled = links.truth(entry.condition)
        found = self.run.find_type(entry, self.registry)
        if not found.usable and (enabled is not False or self.checks_every_branch):
            fault = self.run.type_fault(found, entry.type_place)
            if fault and (enabled is not False or fault.severity is Severity.ERROR):
                self.run.findings.add(fault)
        return Definition(self, entry, found, enabled)

    def _link(self, definition: Definition, links: Links) -> None:
        entry, taken = definition.entry, definition.enabled
        links.follow(entry.properties.expression, taken=taken)
        for setting in entry.settings.values():
            links.follow(setting.expression, taken=taken)
        if entry.depends_on and (taken is not False or self.checks_every_branch):
            place = entry.place / (
                "depends_on" if self.template.dialect.name == "hot" else "DependsOn"
            )
            for index, name in enumerate(entry.depends_on):
                links.resource(name, place / index, optional=True)
        if links.needs:
            definition.needs, links.needs = frozenset(links.needs), set()

    def _output(self, entry: OutputEntry) -> Output | None:
        aws = self.template.dialect.aws
        enabled = self.conditions.truth(entry.condition) if entry.condition else True
        if enabled is UNKNOWN:
            return Output(UNKNOWN, entry.description, entry.place)
        if not enabled:
            return None if aws else Output(None, entry.description, entry.place)
        value = entry.value.expression.value(self)
        self.measure(value, entry.value.place)
        if aws:
            plain, secret = unmarked(value)
            value = secret_if(secret, aws_text(plain))
        export = self._export_name(entry.export) if entry.export else None
        return Output(value, entry.description, entry.place, export)

    def _export_name(self, export: Field) -> str | None:
        name = export.expression.value(self)
        if is_secret(name):
            raise Refusal(export.place.unsupported("An export's name cannot be secret."))
        if name is UNKNOWN:
            return None
        if not (isinstance(name, str) and name):
            raise Refusal(export.place.error(f"An export needs a name, not {shown(name)}."))
        return name


def _repeated_exports(outputs: Mapping[str, Output]) -> Iterator[Diagnostic]:
    first: dict[str, str] = {}
    for name, output in outputs.items():
        if output.export and first.setdefault(output.export, name) != name:
            earlier = first[output.export]
            yield output.place.error(f'The output "{earlier}" already exports "{output.export}".')
