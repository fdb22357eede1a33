"""Turns TOSCA's functions into HOT's, or computes them where the stack's shape depends on it."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from project.documents.diagnostics import LimitReached, Refusal
from project.documents.document import Place
from stacks.language.tosca.definitions.scalars import GIBIBYTE, PRIMITIVES, size_in
from stacks.language.tosca.topology.model import Entity, Link, Node
from stacks.language.tosca.translation import lookups, texts
from stacks.language.tosca.translation.draft import Draft
from stacks.language.tosca.translation.sheet import Call, bare, plain_map
from stacks.language.tosca.written import FUNCTIONS, Written
from stacks.language.values import UNKNOWN, Value, is_known, is_secret, revealed

SIZE: Final = "scalar-unit.size"
_DEPTH: Final = 80
_TOO_LATE: Final = (
    "This must be known before the deploy, so it cannot come from an attribute, "
    "an operation's output or a secret input."
)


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
    needed: bool = False
    """The stack's shape depends on it."""
    in_text: bool = False
    """The value becomes part of a text."""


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
        self.lacking = ""
        """An input without a value that the latest translated value has read, if any."""
        self._active: list[tuple[int, Node | None, Link | None]] = []

    def translate(self, written: Written, view: View) -> Any:
        """Reports its faults, and then gives null."""
        with self.draft.shapes.findings.gathering():
            self._active, self.lacking = [], ""
            return self.value(written, view)
        return None

    def of(self, node: Node, name: str, within: Entity | None = None) -> Written | None:
        """A property as HOT, or None if it has no value."""
        written = (within or node).properties.get(name)
        value = written and self.translate(written, View(node))
        if written is None or value in (None, ""):
            return None
        is_empty = written.is_call and self.known(node, within or node, name, quiet=True) == ""
        return None if is_empty else Written(value, written.place)

    def now(self, written: Written, node: Node | None, *, quiet: bool = False) -> Value:
        """The value itself. What is UNKNOWN in it is reported, unless the caller can do without."""
        value = self.translate(written, View(node, now=True, needed=not quiet))
        if not (quiet or is_known(value)):
            self._report_unknown(written.place)
        return value

    def _report_unknown(self, place: Place) -> None:
        if not self.lacking:
            self.draft.shapes.unsupported(place, _TOO_LATE)
            return
        message = f'The input "{self.lacking}" has no value, so the translation ignores it here.'
        self.draft.whole.gaps.add(place.warning(message))

    def known(self, node: Node | None, within: Entity, name: str, *, quiet: bool = False) -> Value:
        written = within.properties.get(name)
        return written and self.now(written, node, quiet=quiet)

    def number(self, node: Node | None, within: Entity, name: str, *, quiet: bool = False) -> Value:
        return self._parsed(node, within, name, PRIMITIVES["integer"], quiet)

    def size(
        self, node: Node, within: Entity, name: str, unit: int, *, quiet: bool = False
    ) -> Value:
        return self._parsed(node, within, name, lambda value: size_in(unit, value), quiet)

    def gibibytes(self, node: Node, name: str) -> Any:
        """A size as HOT: the parameter, if it is nothing but a size that the user gives."""
        written, size = node.properties.get(name), self.size(node, node, name, GIBIBYTE, quiet=True)
        if written is None or size is None:
            return None
        word = bare(written.at("get_input"))
        if size is UNKNOWN and type(call := bare(self.of(node, name))) is Call:
            word = call.get("get_param")
        found = self.draft.topology.inputs.get(word) if type(word) is str else None
        if found and found.rule.primitive == SIZE:
            return Call(get_param=word)
        size = self.size(node, node, name, GIBIBYTE)
        return 1 if size is UNKNOWN else size

    def _parsed(
        self, node: Node | None, within: Entity, name: str, parse: Any, quiet: bool
    ) -> Value:
        value = self.known(node, within, name, quiet=quiet)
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
        asked = id(value), view.node, view.link  # A type's default is one value for many nodes.
        if asked in self._active:
            raise Refusal(place.error("This value depends on itself."))
        if len(self._active) > _DEPTH:
            raise LimitReached(
                place.error(f"Values nest deeper than the limit of {_DEPTH} levels.")
            )
        self._active.append(asked)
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
            inner = view._replace(in_text=True)
            parts = [self.value(each, inner) for each in shapes.sequence(listed)]
            result = texts.FUNCTIONS[name](parts, place, view.now)
            self.draft.shapes.spend(len(result) // 100 if type(result) is str else 0, place)
            return result
        words = [self.value(each, view._replace(now=True)) for each in shapes.sequence(listed)]
        if UNKNOWN in words:
            if view.now:
                return UNKNOWN
            self._report_unknown(place)
            return None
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
        self.lacking = self.draft.lacking.get(name, self.lacking)
        primitive = inputs[name].rule.primitive
        # HOT has a size as a number of GiB, but a script expects it as it was given.
        if view.now or (primitive == SIZE and given is not UNKNOWN):
            return lookups.part_of(given, path, place)
        with suppress(Refusal):  # HOT gives "" for a part that is not there.
            if view.in_text and texts.differs_in_hot(part := lookups.part_of(given, path, place)):
                return part
        if view.in_text and primitive == "boolean" and name in self.draft.lacking:
            message = f'The input "{self.lacking}" has no value, so this gives True or False.'
            self.draft.whole.gaps.add(place.warning(message))
        return Call(get_param=[name, *path] if path else name)

    def await_output(self, entity: Entity, operation: str, name: str, view: View) -> Call:
        self.outputs.append(Output(Call(get_attr=[]), entity, operation, name, view))
        return self.outputs[-1].call
