"""What a resource type is: a schema, the things that it asks for, and what it answers.

A type knows kinds and no driver. Its methods that take no `Work` are pure, since a plan calls them
too: there, a text that only the deploy will tell reads as LATER.
"""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Final, NamedTuple, Protocol, TypeAlias

from nodes.drivers.contract import Facts
from nodes.drivers.kinds import Spec
from stacks.language.schema import Property, Schema
from stacks.language.values import LATER, UNKNOWN, Secret, Unknown, Value

if TYPE_CHECKING:
    from nodes.assets.lifecycle import Lifecycle
    from nodes.models import Asset
    from project.jobs.run import Run
    from stacks.engine.records import Records
    from stacks.language.scope import Definition
    from stacks.models import Stack

MAIN: Final = "main"
Parts: TypeAlias = Iterator[tuple[str, Spec]]
Answer: TypeAlias = tuple[Value, Mapping[str, Value] | Unknown]


class Invalid(Exception):
    """The properties fit the schema, and still cannot be deployed."""

    def __init__(self, name: str, message: str, *, unsupported: bool = False) -> None:
        super().__init__(message)
        self.property = name
        self.unsupported = unsupported


class NotYet(Exception):
    """A property that is no text is not known yet, so a plan cannot tell which things it needs."""


class Made(NamedTuple):
    """One of a resource's things."""

    id: str
    spec: Mapping[str, Any]
    """Its fields as JSON. For an `external_id`, only those that the provider tells."""
    facts: Facts


class Find(Protocol):
    def __call__(self, reference: str, kind: type[Spec] | None = None, /) -> "Instance | None":
        """Another resource of the stack that is already done, by what a reference to it gives.
        With a kind, only one of that kind, and by its thing's id too."""


@dataclass(frozen=True)
class Surroundings:
    stack_name: str
    region: str
    signal_url: str
    find: Find
    listener_url: str = ""
    """The signal listener itself, even where nodes cannot reach it."""


@dataclass
class Instance:
    """One resource, as its type sees it."""

    type: "Type"
    id: str
    """A UUID, which stays until the resource is replaced."""
    name: str
    """A name of its own, for when the template gives none."""
    marked: Mapping[str, Value]
    """The properties with their secret marks. Answers that repeat a property take it from here."""
    around: Surroundings
    drawn: dict[str, Value] = field(default_factory=dict)
    before: Mapping[str, Value] = field(default_factory=dict)
    """The marked properties at its last deploy."""
    made: dict[str, Made] = field(default_factory=dict)
    """By part. Each is here by the time that `parts` is asked for the next."""
    dependents: Callable[[str], Iterable[Mapping[str, Value]]] = lambda _: ()
    """For `draw`: the marked properties, as far as they are known, of the resources of a type that
    wait for this one."""
    needed: Callable[[], Iterable["Instance"]] = tuple
    """The resources that it waits for, or that the group waits for of which it is a member."""
    metadata: Value = field(default_factory=dict)
    creation_policy: Value = field(default_factory=dict)
    definition: "Definition | None" = None
    """Its entry in the template. None while it is only being compared with an earlier version."""

    @cached_property
    def properties(self) -> dict[str, Any]:
        """The properties as plain JSON."""
        plain: dict[str, Any] = _plain(
            self.marked, Property("map", keys=self.type.schema.properties)
        )
        return plain

    @property
    def main(self) -> Made:
        return self.made[MAIN]


class Work(NamedTuple):
    """What `finish` works with."""

    run: "Run"
    stack: "Stack"
    path: str
    simulated: bool
    """No node will send a signal."""
    save: Callable[[], None]
    """Stores `drawn` again, with the job's next commit."""
    lifecycle: "Lifecycle"
    records: "Records"
    """The stack's. Other steps add to them meanwhile."""
    let_down: Mapping[str, str]
    """By a handle's path, the resource whose failure means that its signals will not all come."""
    alongside: Callable[[Callable[[], Awaitable[bool]]], None]
    """Tries something again and again until it says True. Only the deploy's end waits for that."""

    @property
    def assets(self) -> Mapping[str, "Asset"]:
        return self.records.assets


class Type:
    schema: ClassVar[Schema]
    kind: ClassVar[type[Spec] | None] = None
    """That of its main part. None for a type that runs in the engine."""
    sources: ClassVar[Mapping[str, str]] = {}
    """For each field of its specs, the property that a message about the field points at."""
    predictable: ClassVar[bool] = False
    """Its attributes follow from its marked properties alone, so a plan can tell them."""
    needs_ssh: ClassVar[bool] = False
    """It signs in to a server, so it comes after the ways in, and goes before them."""
    takes_creation_policy: ClassVar[bool] = False

    @cached_property
    def finishes(self) -> bool:
        return type(self).finish is not Type.finish

    def check(self, it: Instance) -> None:
        """Raises Invalid for what a schema cannot express. `parts` may do so too."""

    def draw(self, it: Instance) -> dict[str, Value]:
        """Values that are made up once, and kept until it is replaced. Mark the secret ones.
        In a plan, `it.drawn` is still empty for a new resource."""
        return {}

    def parts(self, it: Instance) -> Parts:
        """The things that it needs, in order and each under a lasting name, MAIN first."""
        return iter(())

    def prepare(self, it: Instance, work: Work) -> None:
        """At every deploy, before its things are made or changed."""

    async def finish(self, it: Instance, work: Work) -> None:
        """The last of its creation. A new turn of the job may call it again."""

    def replaced_by(self, it: Instance, name: str) -> bool:
        """Whether this change of a property makes a new resource, though its schema says not."""
        return False

    def spoilt(self, it: Instance) -> bool:
        """Its creation failed in a way that only a new one can mend."""
        return False

    def outdated(self, it: Instance) -> str:
        """For one that is made: why `refresh` has work to do, if it has."""
        return ""

    async def refresh(self, it: Instance, work: Work) -> None:
        """In place of `finish` for one that is made, if it is outdated or has changed."""

    def answer(self, it: Instance) -> Answer:
        """What a reference to it gives, and its attributes."""
        return (it.main.id if self.kind else it.id), {}


_ANYTHING = Property("any")


def _is_free_text(schema: Property) -> bool:
    return schema.shape == "string" and not schema.choices


def _plain(value: Value, schema: Property) -> Any:
    if isinstance(value, Secret):
        return _plain(value.value, schema)
    if value is UNKNOWN:
        if schema.shape == "list" and schema.item and _is_free_text(schema.item):
            return [LATER]
        if schema.shape not in ("string", "any") or schema.choices:
            raise NotYet
        return LATER
    inner = schema.item or _ANYTHING
    if isinstance(value, dict):
        keys = schema.keys or {}
        return {key: _plain(item, keys.get(key, inner)) for key, item in value.items()}
    return [_plain(item, inner) for item in value] if isinstance(value, list) else value
