"""Key pairs: a public key under a name."""

from collections.abc import Iterable, Mapping, Sequence

from nodes.drivers.containers.handler import RecordHandler
from nodes.drivers.containers.records import KeyRecord, Snapshot
from nodes.drivers.containers.rules import UNKNOWN
from nodes.drivers.contract import DriverError, Marker, Objection, Thing
from nodes.drivers.kinds import KeyPair
from nodes.ssh.keys import check_public


def key_objections(field: str, keys: Iterable[str]) -> Iterable[Objection]:
    for key in keys:
        try:
            if UNKNOWN not in key:
                check_public(key)
        except ValueError as error:
            yield Objection(field, str(error))


def public_key(name: str, snapshot: Snapshot) -> str:
    for record in snapshot.of(KeyRecord).values():
        if name in (record.id, record.spec.name):
            return record.spec.public_key
    raise DriverError(f'There is no key pair "{name}".')


def _thing(record: KeyRecord) -> Thing:
    return Thing(record.id, actual=record.spec.model_dump(mode="json"))


class KeyPairs(RecordHandler[KeyPair]):
    record_class = KeyRecord
    honours = frozenset({"name", "public_key"})

    def objections(self, spec: KeyPair) -> Iterable[Objection]:
        return key_objections("public_key", [spec.public_key])

    def create(self, spec: KeyPair, marker: Marker) -> Thing:
        self.check(spec)
        record = KeyRecord(
            id=self.id_for(marker), account=self.account, owner=marker.owner, spec=spec
        )
        with self.engine.lock():
            if any(
                one.spec.name == spec.name for one in self.records.load().of(KeyRecord).values()
            ):
                raise DriverError(f'There is already a key pair "{spec.name}".')
            self.records.save(record)
        return _thing(record)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        keys = self.records.load().of(KeyRecord)
        return {key_id: _thing(keys[key_id]) for key_id in ids if key_id in keys}

    def delete(self, thing_id: str) -> None:
        with self.engine.lock():
            self.records.remove(thing_id)
