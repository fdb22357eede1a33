"""What the handlers share."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from nodes.drivers.contract import Facts, Handler, Marker, Objection, S, State, Thing
from nodes.drivers.openstack import labels
from nodes.drivers.openstack.api import Collection, Row

if TYPE_CHECKING:
    from nodes.drivers.openstack.driver import OpenStack


class Base(Handler[S]):
    def __init__(self, driver: "OpenStack") -> None:
        self.driver, self.api = driver, driver.api

    def for_administrators(self, action: str, field: str = "") -> Iterator[Objection]:
        if self.driver.is_only_a_member:
            reason = f"Only an OpenStack administrator may {action}."
            yield Objection(field, f"{reason} At its last listing, the provider's user was none.")


class Described(Base[S]):
    """A Neutron thing, whose description ends with the marker.

    Where making one takes several calls, the marker says "unfinished" until the last.
    """

    usual: ClassVar[Row] = {}
    """Values that Neutron gives by itself. Its policy may refuse a member who so much as asks."""

    @property
    @abstractmethod
    def rows(self) -> Collection: ...

    @abstractmethod
    def fields(self, spec: S, row: Row | None) -> Row:
        """What to send: for a new thing, or to change the row."""

    @abstractmethod
    def tell(self, row: Row) -> tuple[Facts, dict[str, Any]]:
        """Its facts, and its actual fields but for the tags."""

    def notes(self, spec: S, row: Row) -> Mapping[str, str]:
        return {}

    def has_more(self, spec: S) -> bool:
        """Whether a new one needs notes or `furnish`."""
        return False

    def furnish(self, spec: S, row: Row) -> None:
        """The further calls that a new one needs."""

    def objections(self, spec: S) -> Iterable[Objection]:
        return labels.neutron_objections(_tags(spec))

    def create(self, spec: S, marker: Marker) -> Thing:
        text, more = getattr(spec, "description", ""), bool(_tags(spec)) or self.has_more(spec)
        fields = {k: v for k, v in self.fields(spec, None).items() if v != self.usual.get(k)}
        fields["description"] = labels.stamped(text, marker.attempt, unfinished=more)
        row = self.rows.create(fields)
        if more:
            labels.label(self.rows, row, _tags(spec), self.notes(spec, row))
            self.furnish(spec, row)
            row = self.rows.change(row, {"description": labels.stamped(text, marker.attempt)})
        return self.thing(row)

    def find(self, spec: S, marker: Marker) -> Thing | None:
        row = labels.marked(self.rows, marker)
        return self.thing(row) if row else None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {row["id"]: self.thing(row) for row in self.rows.several(ids)}

    def update(self, thing_id: str, spec: S) -> Thing:
        row = self.rows.get(thing_id)
        fields = self.fields(spec, row)
        if (text := getattr(spec, "description", None)) is not None:
            fields["description"] = labels.stamped(text, labels.attempt_of(row["description"]))
        row = self.rows.change(row, fields)
        labels.label(self.rows, row, _tags(spec), self.notes(spec, row))
        return self.thing(row)

    def delete(self, thing_id: str) -> None:
        self.rows.delete(thing_id)

    def thing(self, row: Row) -> Thing:
        facts, actual = self.tell(row)
        if "description" in self.honours:
            actual |= labels.unstamped(row, "description")
        state = State.PARTIAL if labels.is_unfinished(row["description"]) else State.READY
        return Thing(row["id"], state, facts, actual | {"tags": labels.tags_of(row)})


def _tags(spec: Any) -> Mapping[str, str]:
    tags: Mapping[str, str] = spec.tags
    return tags


def ends(link_id: str) -> tuple[str, str]:
    """A link that has no id in OpenStack is known by those of its ends."""
    first, _, second = link_id.partition(":")
    return first, second
