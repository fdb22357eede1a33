"""Key pairs: a public key under a name."""

from collections.abc import Iterable

from nodes.drivers.containers.handlers.base import RecordHandler
from nodes.drivers.containers.records import KeyRecord
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import DriverError, Objection
from nodes.drivers.kinds import KeyPair
from nodes.ssh.keys import check_public


def key_objections(field: str, keys: Iterable[str]) -> Iterable[Objection]:
    for key in keys:
        try:
            check_public(key)
        except ValueError as error:
            yield Objection(field, str(error))


def public_key(name: str, records: Records) -> str:
    for record in records.all(KeyRecord):
        if name in (record.id, record.name):
            return record.spec.public_key
    raise DriverError(f'There is no key pair "{name}".')


class KeyPairs(RecordHandler[KeyPair, KeyRecord]):
    record_class = KeyRecord
    honours = frozenset({"name", "public_key"})

    def objections(self, spec: KeyPair) -> Iterable[Objection]:
        return key_objections("public_key", [spec.public_key])
