"""Public addresses, and what points them at nodes."""

from collections.abc import Iterable
from typing import Any

from nodes.drivers.containers.handlers.base import RecordHandler
from nodes.drivers.containers.handlers.networks import address_objections
from nodes.drivers.containers.records import (
    EXTERNAL,
    AssociationRecord,
    Place,
    PortRecord,
    PublicAddressRecord,
    Record,
    ServerRecord,
)
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import DriverError, Facts, Marker, Objection
from nodes.drivers.kinds import Association, PublicAddress


class PublicAddresses(RecordHandler[PublicAddress, PublicAddressRecord]):
    record_class = PublicAddressRecord
    honours = frozenset(PublicAddress.model_fields)
    updatable = frozenset({"tags"})
    note = "Only this machine and the stack's own nodes can reach the address."

    def objections(self, spec: PublicAddress) -> Iterable[Objection]:
        return address_objections("address", [spec.address], self.settings.subnet)

    def details(self, spec: PublicAddress, marker: Marker, records: Records) -> dict[str, Any]:
        return {"address": self.addresses(records).public(spec.address)}

    def facts(self, record: PublicAddressRecord, records: Records) -> Facts:
        return Facts(address=str(record.address), network=EXTERNAL)


def _address(reference: str, records: Records) -> PublicAddressRecord:
    named = (one for one in records.all(PublicAddressRecord) if str(one.address) == reference)
    return next(named, None) or records.get(PublicAddressRecord, reference)


def _target(spec: Association, records: Records) -> tuple[str, Place]:
    holder: PortRecord | ServerRecord = (
        records.get(PortRecord, spec.port)
        if spec.port
        else records.get(ServerRecord, spec.server or "")
    )
    for place in holder.places:
        if spec.private_address in (None, str(place.address)):
            return place.port or holder.id, place
    raise DriverError(f"{holder.name} does not have the address {spec.private_address}.")


class Associations(RecordHandler[Association, AssociationRecord]):
    record_class = AssociationRecord
    rewires = True
    honours = frozenset(Association.model_fields)

    def details(self, spec: Association, marker: Marker, records: Records) -> dict[str, Any]:
        public, (holder, place) = _address(spec.address, records), _target(spec, records)
        if user := next((one for one in records.all(Record) if public.id in one.needs()), None):
            raise DriverError(f"{public.address} is in use, by the {user.noun()} {user.name}.")
        for other in records.all(AssociationRecord):
            if (other.holder, other.private) == (holder, place.address):
                raise DriverError(f"{place.address} already has the public address {other.public}.")
        return {
            "address_id": public.id,
            "public": public.address,
            "holder": holder,
            "private": place.address,
        }

    def facts(self, record: AssociationRecord, records: Records) -> Facts:
        return Facts(address=str(record.public))
