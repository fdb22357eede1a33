"""Turns TOSCA's functions into HOT's, or computes them where the stack's shape depends on it."""

from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from project.documents.diagnostics import LimitReached, Refusal
from project.documents.document import Place
from stacks.language.tosca.definitions.scalars import PRIMITIVES, size_in
from stacks.language.tosca.topology.model import Entity, Link, Node
from stacks.language.tosca.translation import lookups, texts
from stacks.language.tosca.translation.draft import Draft
from stacks.language.tosca.translation.sheet import Call, bare, plain_map
from stacks.language.tosca.written import FUNCTIONS, Written
from stacks.language.values import UNKNOWN, Value, is_secret, revealed

SIZE: Final = "scalar-unit.size"
_DEPTH: Final = 80


@dataclass(slots=True)
class Needs:
    """What translating an operation's inputs has shown that it needs."""

    own_host: bool = False
    """The values differ from host to host."""
    outputs: bool = False
    files: list[tuple[Node, str, str]] = field(default_factory=list)
    """A node, its artifact, and the path where that must be."""


class View(NamedTuple):
    """Where a function stands, and what is asked of it."""

    node: Node | None
    link: Link | None = None
    server: str = ""
    needs: Needs | None = None
    now: bool = False
    """Give the value itself, or UNKNOWN. Otherwise give HOT that computes it."""
    trial: bool = False
    """Only look for faults."""


class Output(NamedTuple):
    """A call that lacks its arguments until the operation's deployment has been made."""

    call: Call
    entity: Entity
    operation: str
    name: str
    view: View


class Functions:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.outputs: list[Output] = []
        self.read: set[int] = set()
        """The ids of the properties that have had an effect."""
        self._active: list[int] = []

    def translate(self, written: Written, view: View) -> Any:
        """Reports its faults, and then gives null."""
        with self.draft.shapes.findings.gathering():
            self._active = []
            return self.value(written, view)
        return None

    def of(self, node: Node, name: str, within: Entity | None = None) -> Written | None:
        """A property as HOT, or None if it has no value."""
        written = (within or node).properties.get(name)
        value = written and self.translate(written, View(node))
        if written is None or value in (None, ""):
            return None
        is_empty = written.is_call and self.known(node, within or node, name) == ""
        return None if is_empty else Written(value, written.place)

    def known(self, node: Node | None, within: Entity, name: str) -> Value:
        written = within.properties.get(name)
        return written and self.translate(written, View(node, now=True))

    def number(self, node: Node | None, within: Entity, name: str) -> Value:
        return self._parsed(node, within, name, PRIMITIVES["integer"])

    def size(self, node: Node, within: Entity, name: str, unit: int) -> Value:
        return self._parsed(node, within, name, lambda value: size_in(unit, value))

    def _parsed(self, node: Node | None, within: Entity, name: str, parse: Any) -> Value:
        value = self.known(node, within, name)
        try:
            return value if value is None or value is UNKNOWN else parse(value)
        except ValueError as fault:
            self.draft.shapes.error(within.properties[name].place, f'"{name}": The value {fault}.')
            return UNKNOWN

    def value(self, written: Written, view: View) -> Any:
        """Raises Refusal."""
        value, place = written
        self.draft.shapes.spend(1 + len(value) // 100 if type(value) is str else 1, place)
        if not view.trial:
            self.read.add(id(written))
        if type(value) is not dict and type(value) is not list:
            return value
        if id(value) in self._active:
            raise Refusal(place.error("This value depends on itself."))
        if len(self._active) > _DEPTH:
            raise LimitReached(
                place.error(f"Values nest deeper than the limit of {_DEPTH} levels.")
            )
        self._active.append(id(value))
        result = self._nested(written, view)
        self._active.pop()
        return result

    def _nested(self, written: Written, view: View) -> Any:
        shapes = self.draft.shapes
        if type(written.value) is list:
            return [self.value(each, view) for each in shapes.sequence(written)]
        if not written.is_call:
            self._warn_of_unknown_function(written)
            items = {key: self.value(each, view) for key, each in shapes.map(written).items()}
            return items if view.now else plain_map(items)
        ((name, argument),) = written.value.items()
        place = written.place / name
        listed = Written(argument if type(argument) is list else [argument], place)
        if name in texts.FUNCTIONS:
            parts = [self.value(each, view) for each in shapes.sequence(listed)]
            result = texts.FUNCTIONS[name](parts, place, view.now)
            self.draft.shapes.spend(len(result) // 100 if type(result) is str else 0, place)
            return result
        words = [self.value(each, view._replace(now=True)) for each in shapes.sequence(listed)]
        if UNKNOWN in words:
            return UNKNOWN if view.now else None
        if not all(type(each) in (str, int) for each in words[:3]) or not words:
            raise Refusal(place.error(f"{name} takes a list of names."))
        if name == "get_input":
            return self._input(words[0], words[1:], place, view)
        return lookups.FUNCTIONS[name](self, words, place, view)

    def _warn_of_unknown_function(self, written: Written) -> None:
        """No error, since a map may have any key."""
        name, shapes = str(next(iter(written.value), "")), self.draft.shapes
        if len(written.value) == 1 and name.startswith(("get_", "$get_")):
            hint = shapes.findings.suggest(name, FUNCTIONS)
            shapes.warn(written.at(name).key, f'"{name}" is no function, so this is a map.{hint}')

    def _input(self, name: str, path: list[Any], place: Place, view: View) -> Any:
        inputs = self.draft.topology.inputs
        if name not in inputs:
            hint = self.draft.shapes.findings.suggest(name, inputs)
            raise Refusal(place.error(f'"{name}" is not an input.{hint}'))
        given = self.draft.inputs[name]
        if inputs[name].optional and revealed(given) == "":
            return None
        if is_secret(given):  # It must never be written into the translation.
            given = UNKNOWN
        # HOT has a size as a number of GiB, but a script expects it as it was given.
        if view.now or (inputs[name].rule.primitive == SIZE and given is not UNKNOWN):
            return lookups.part_of(given, path, place)
        return Call(get_param=[name, *path] if path else name)

    def await_output(self, entity: Entity, operation: str, name: str, view: View) -> Call:
        self.outputs.append(Output(Call(get_attr=[]), entity, operation, name, view))
        return self.outputs[-1].call

    def parameter_behind(self, node: Node, name: str) -> str | None:
        """The input, if the property is nothing but a size that the user gives."""
        written = node.properties.get(name)
        word = bare(written.at("get_input")) if written else None
        found = self.draft.topology.inputs.get(word) if type(word) is str else None
        return word if found and found.rule.primitive == SIZE and not found.optional else None
