"""A value of a TOSCA file, together with the place where it stands."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from project.documents.diagnostics import LimitReached
from project.documents.document import Place
from stacks.language import limits
from stacks.language.reading import Reader

FUNCTIONS: Final = frozenset({
    "get_input", "get_property", "get_attribute", "get_operation_output", "get_artifact",
    "get_nodes_of_type", "concat", "join", "token",
})  # fmt: skip


class Written(NamedTuple):
    value: Any
    place: Place

    def at(self, key: str) -> "Written":
        """Null where this is no map, or lacks the key."""
        value = self.value.get(key) if type(self.value) is dict else None
        return Written(value, self.place / key)

    @property
    def key(self) -> Place:
        return Place(self.place.document, self.place.path, on_key=True)

    @property
    def is_call(self) -> bool:
        value = self.value
        return type(value) is dict and len(value) == 1 and next(iter(value)) in FUNCTIONS


@dataclass(slots=True)
class Shapes(Reader):
    """Takes written values apart. One of the wrong shape is reported, and then counts as empty."""

    effort: int = 0

    def spend(self, effort: int, place: Place) -> None:
        """Each node has all that its type has, so a small file can stand for very much."""
        self.effort += effort
        if self.effort > limits.TRANSLATED_VALUES:
            raise LimitReached(place.error(limits.TOO_MUCH_TO_TRANSLATE))

    def map(self, written: Written | None) -> dict[str, Written]:
        if written is None or written.value is None:
            return {}
        items = self.of_kind(dict, *written)
        self.spend(len(items), written.place)
        return {key: Written(value, written.place / key) for key, value in items.items()}

    def record(self, written: Written, keys: Collection[str], what: str) -> dict[str, Written]:
        """A map with known keys, less those that are null."""
        fields = self.map(written)
        self.check_keys(fields, keys, written.place, f"a key of {what}")
        return {key: each for key, each in fields.items() if each.value is not None}

    def sequence(self, written: Written | None) -> list[Written]:
        if written is None:
            return []
        items = self.of_kind(list, *written)
        self.spend(len(items), written.place)
        return [Written(value, written.place / index) for index, value in enumerate(items)]

    def pairs(self, written: Written | None) -> list[tuple[str, Written]]:
        """A list of maps with one key each, as requirements and policies are."""
        if written and type(written.value) is dict:
            return list(self.map(written).items())
        return [
            pair for item in self.sequence(written) for pair in list(self.map(item).items())[:1]
        ]

    def text(self, written: Written | None) -> str:
        return str(self.of_kind(str, *written)) if written else ""

    def unknown(self, place: Place, name: object, what: str, known: Collection[str]) -> None:
        self.error(place, f'"{name}" is not {what}.{self.findings.suggest(name, known)}')

    def unsupported(self, place: Place, message: str) -> None:
        self.findings.add(place.unsupported(message))

    def warn(self, place: Place, message: str) -> None:
        self.findings.add(place.warning(message))
