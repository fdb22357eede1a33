"""What the handlers share: a thing is a record, and the nodes are wired as the records say."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Generic

from nodes.drivers.containers.network.addresses import Addresses
from nodes.drivers.containers.network.sidecars import Sidecars
from nodes.drivers.containers.records import Record, ServerRecord
from nodes.drivers.containers.settings import ContainerSettings
from nodes.drivers.containers.store import R, Records, Store
from nodes.drivers.contract import DriverError, Facts, Handler, Marker, S, State, Thing
from nodes.drivers.links import FindsByMarker

ONE_ZONE = {"zone": "All nodes run on this machine, so the zone has no effect."}


class RecordHandler(Handler[S], FindsByMarker, Generic[S, R]):
    record_class: type[R]
    ends: ClassVar[Mapping[str, type[Record]]] = {}
    """The fields that hold the id of a thing, which has to exist."""
    rewires: ClassVar[bool] = False
    """Running nodes feel it when such a thing comes, changes or goes."""

    def __init__(self, store: Store, settings: ContainerSettings) -> None:
        self.store = store
        self.settings = settings
        self.engine = store.engine
        self.account = store.account
        self.sidecars = Sidecars(store, settings)

    def details(self, spec: S, marker: Marker, records: Records) -> dict[str, Any]:
        """What a new record holds beside its spec. Refuses what does not fit the other things."""
        return {}

    def revised(self, old: R, spec: S, records: Records) -> dict[str, Any]:
        """The details that follow from a changed spec."""
        return {}

    def facts(self, record: R, records: Records) -> Facts:
        return Facts()

    def state(self, record: R) -> State:
        return State.READY

    def claims(self, spec: S) -> Iterable[str]:
        return spec.claims()

    def id_for(self, marker: Marker) -> str:
        return self.record_class.id_for(self.account, marker)

    def check(self, spec: S) -> None:
        """The plan could not check the values that were unknown then."""
        if reasons := [objection.reason for objection in self.objections(spec)]:
            raise DriverError(" ".join(reasons))

    def addresses(self, records: Records) -> Addresses:
        return Addresses(records, self.settings.subnet)

    def create(self, spec: S, marker: Marker) -> Thing:
        self.check(spec)
        with self.changing() as records:
            record = self.add(spec, marker, records)
        return self.thing(record, records)

    def add(self, spec: S, marker: Marker, records: Records, **more: Any) -> R:
        for field, kind in self.ends.items():
            if end := getattr(spec, field):
                records.get(kind, end)
        self._refuse_rivals(spec, self.id_for(marker), records)
        details = self.details(spec, marker, records) | more
        record = self.record_class(
            id=self.id_for(marker), account=self.account, owner=marker.owner, spec=spec, **details
        )
        self.store.save(record)
        return record

    def find(self, spec: S, marker: Marker) -> Thing | None:
        thing_id = self.id_for(marker)
        thing = self.read([thing_id]).get(thing_id)
        if thing and self.rewires:
            self.sidecars.refresh()  # Its `create` may have got no further than the record.
        return thing

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        records = self.store.load()
        found = (records.find(self.record_class, one) for one in ids)
        return {one.id: self.thing(one, records) for one in found if one}

    def thing(self, record: R, records: Records) -> Thing:
        actual = record.spec.model_dump(mode="json", exclude=set(self.harmless))
        return Thing(record.id, self.state(record), self.facts(record, records), actual)

    def update(self, thing_id: str, spec: S) -> Thing:
        self.check(spec)
        with self.changing() as records:
            record = self.revise(records.get(self.record_class, thing_id), spec, records)
        return self.thing(record, records)

    def revise(self, old: R, spec: S, records: Records) -> R:
        self._refuse_rivals(spec, old.id, records)
        changed = old.spec.model_copy(update={name: getattr(spec, name) for name in self.updatable})
        record = old.changed(spec=changed, **self.revised(old, spec, records))
        self.store.save(record)
        return record

    def delete(self, thing_id: str) -> None:
        with self.changing() as records:
            self.refuse_if_used(thing_id, records)
            self.store.remove(thing_id)

    def refuse_if_used(self, thing_id: str, records: Records) -> None:
        users = sorted(one.name for one in records.all(Record) if thing_id in one.needs())
        if users and records.find(self.record_class, thing_id):
            raise DriverError(
                f"The {self.record_class.noun()} is still used by {', '.join(users)}."
            )

    @contextmanager
    def changing(self) -> Iterator[Records]:
        with self.engine.lock():
            records = self.store.load()
            yield records
        if self.rewires and records.all(ServerRecord):
            self.sidecars.refresh()

    def _refuse_rivals(self, spec: S, own_id: str, records: Records) -> None:
        others = [one for one in records.all(self.record_class) if one.id != own_id]
        for claim in self.claims(spec):
            if rival := next((one for one in others if claim in one.spec.claims()), None):
                raise DriverError(f"Another {rival.noun()}, {rival.id}, already has {claim}.")
