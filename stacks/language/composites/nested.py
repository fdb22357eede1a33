"""Nested stacks: a template used as a type, AWS::CloudFormation::Stack and OS::Heat::Stack."""

from contextlib import suppress
from typing import Final

from project.documents.diagnostics import Findings, Refusal
from project.documents.document import Document, Place
from project.documents.uploads import locate
from stacks.language.binding import bind
from stacks.language.composites.base import Inner
from stacks.language.definition import Definition, Resolved
from stacks.language.functions.surroundings import file_text
from stacks.language.library import absence, read_template
from stacks.language.mentions import endings
from stacks.language.parameters import Parameter
from stacks.language.paths import follow
from stacks.language.properties import opened_within, to_shape
from stacks.language.reading import Reader
from stacks.language.scope import Output
from stacks.language.template import Mention, Template
from stacks.language.values import (
    UNKNOWN,
    Value,
    is_known,
    is_secret,
    revealed,
    secret_if,
    shown,
    unmarked,
)

_OWN_ID: Final = "OS::stack_id"


class Nested(Inner):
    """The inside of a template that is used as a type."""

    def __init__(
        self, owner: Definition, template: Template, given: Value, place: Place, facade: Resolved
    ) -> None:
        run = owner.scope.run
        findings = run.findings if run.checking else Findings()
        try:
            given = opened_within(given, template.parameters)
        except ValueError as fault:
            raise Refusal(place.error(str(fault))) from None
        if given is UNKNOWN:
            given = dict.fromkeys(template.parameters, UNKNOWN)
        values = bind(template, self._passed(template, given, place, findings), place.key, findings)
        if not run.checking:
            findings.refuse_if_blocked()
        self._outputs: dict[str, Output] = {}
        super().__init__(owner, template, values, facade)

    def finish(self) -> None:
        self._outputs = self.outputs()
        self.run.nested_exports += [output for output in self._outputs.values() if output.export]
        self.owner.settle_by(self._ref(), self)

    def attribute(self, path: list[Value], place: Place) -> Value:
        if not path:
            return {name: output.value for name, output in self._outputs.items()}
        key = revealed(path[0])
        if key.startswith("resource."):
            return self.of_member(key, path[1:], place)
        value = None if key == "show" and key not in self._outputs else self._read(key, place)
        return None if value is None else follow(value, path[1:])

    def _ref(self) -> Value:
        own = self._outputs.get(_OWN_ID)
        return own.value if own and not own.error else self.owner.ref

    def _read(self, name: str, place: Place) -> Value:
        output = self._outputs.get(name)
        if output is None and self.incomplete:
            return UNKNOWN
        if output is None:
            hint = self.run.findings.suggest(name, self._outputs)
            raise Refusal(place.error(f'"{self.owner.name}" has no output "{name}".{hint}'))
        if output.error:
            raise Refusal(
                place.error(f'The output "{name}" of "{self.owner.name}" failed: {output.error}')
            )
        return output.value

    def _passed(
        self, template: Template, given: dict[str, Value], place: Place, findings: Findings
    ) -> dict[str, Value]:
        passed = {}
        for name, value in given.items():
            try:
                passed[name] = _as_property(template.parameters[name], value)
            except ValueError as fault:
                findings.add((place / name).error(f"{name} {fault}."))
                passed[name] = UNKNOWN
        return passed


def _as_property(parameter: Parameter, value: Value) -> Value:
    """Heat first treats the value as a property, where null is empty, and a list goes as text."""
    if parameter.shape == "json":
        return value if isinstance(unmarked(value)[0], str | list) else to_shape("map", value)
    if parameter.shape != "list":
        return to_shape(parameter.shape, value)
    if isinstance(unmarked(value)[0], str) or not is_known(value):
        return value
    items = revealed(to_shape("list", value))
    if items and all(isinstance(item, dict) for item in items):
        items = [
            f".member.{index}.{key}={part}"
            for index, item in enumerate(items)
            for key, part in item.items()
        ]
    if not all(item is None or isinstance(item, str) for item in items):
        raise ValueError("must be a list of texts")
    return secret_if(is_secret(value), ",".join(item or "" for item in items))


class HeatStack(Nested):
    def attribute(self, path: list[Value], place: Place) -> Value:
        attributes = {
            "stack_name": self.context.stack_name,
            "outputs": super().attribute([], place),
        }
        return follow(attributes, path)

    def _ref(self) -> Value:
        return self.owner.ref

    def _passed(
        self, template: Template, given: dict[str, Value], place: Place, findings: Findings
    ) -> dict[str, Value]:
        return given


class AwsStack(HeatStack):
    def attribute(self, path: list[Value], place: Place) -> Value:
        if not path:
            return {}
        return follow(self._read(revealed(path[0]).removeprefix("Outputs."), place), path[1:])


def expand_template(owner: Definition, resolved: Resolved, template: Template) -> Nested:
    return Nested(owner, template, resolved.properties, owner.entry.properties.place, resolved)


def expand_aws_stack(owner: Definition, resolved: Resolved) -> Nested | None:
    url, place = resolved.properties["TemplateURL"], owner.entry.properties.place
    if url is UNKNOWN:
        return None
    library, file = owner.scope.run.library, place.document.file
    key = locate(revealed(url), file)
    # A URL that the template spells out must be pinned. A computed one may end in a file's name.
    names = [] if key in library.missing else endings(revealed(url))
    guesses = [guess for name in names if (guess := locate(name, file)) != file]
    for candidate in filter(None, [key, *guesses]):
        if candidate in library.templates or library.read(candidate) is not None:
            template = _template(owner, candidate, library.read(candidate) or b"")
            given = resolved.properties.get("Parameters", {})
            return (
                AwsStack(owner, template, given, place / "Parameters", resolved)
                if template
                else None
            )
    if is_secret(url):
        raise Refusal((place / "TemplateURL").unsupported(f"No file matches {shown(url)}."))
    if key is None or key in library.missing:
        mention = Mention(url, place / "TemplateURL", is_template=True, required=False)
        raise Refusal(absence(mention, key))
    message = f"{url} is not in the bundle. Put that file beside the template, or map the URL."
    raise Refusal((place / "TemplateURL").unsupported(message))


def expand_heat_stack(owner: Definition, resolved: Resolved) -> Nested | None:
    text, place = resolved.properties["template"], owner.entry.properties.place
    if text is UNKNOWN:
        return None
    if is_secret(text):
        message = "A secret cannot be written into a template's text. Pass it in parameters."
        raise Refusal((place / "template").unsupported(message))
    library, key = owner.scope.run.library, f"{place.document.file}#{owner.name.replace('/', '_')}"
    for candidate in library.templates:
        with suppress(Refusal):
            if file_text(candidate, library.read(candidate) or b"") == text:
                key = candidate
    template = _template(owner, key, text.encode(errors="replace"))
    given = resolved.properties.get("parameters", {})
    return HeatStack(owner, template, given, place / "parameters", resolved) if template else None


def _template(owner: Definition, key: str, data: bytes) -> Template | None:
    """None if the library has already said why it cannot be read."""
    run = owner.scope.run
    if key in run.library.templates:
        return run.library.templates[key]
    if (key, data) not in run.late_templates:
        reader = Reader(Findings(), run.library.clock, run.late_query_text)
        template = run.library.adopt(reader, read_template(reader, Document(key, data)))
        reader.finish()
        reader.findings.refuse_if_blocked()
        run.findings.add(*reader.findings.diagnostics)
        run.late_templates[key, data] = template
    return run.late_templates[key, data]
