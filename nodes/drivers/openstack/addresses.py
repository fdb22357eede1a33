"""Floating IPs, and where they point."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nodes.drivers.contract import DriverError, Facts, Marker, Objection, Thing
from nodes.drivers.kinds import Association, PublicAddress
from nodes.drivers.openstack import labels, own_addresses, places
from nodes.drivers.openstack.api import Collection, Row, given
from nodes.drivers.openstack.base import Base, Described, ends
from nodes.drivers.openstack.ports import first_address


class PublicAddresses(Described[PublicAddress]):
    honours = frozenset(PublicAddress.model_fields)
    updatable = frozenset({"tags"})

    @property
    def rows(self) -> Collection:
        return self.api.addresses

    def objections(self, spec: PublicAddress) -> Iterable[Objection]:
        yield from super().objections(spec)
        if spec.address:
            yield from self.for_administrators("choose a floating IP's address", "address")

    def fields(self, spec: PublicAddress, row: Row | None) -> Row:
        if row:
            return {}
        network = spec.network or places.default_external(self.api)
        return {"floating_network_id": network, "floating_ip_address": spec.address}

    def tell(self, row: Row) -> tuple[Facts, dict[str, Any]]:
        address, network = row["floating_ip_address"], row["floating_network_id"]
        return Facts(address=address, network=network), {"address": address, "network": network}


class Associations(Base[Association]):
    """Its id is "floating IP:port"."""

    honours = frozenset(Association.model_fields)

    def create(self, spec: Association, marker: Marker) -> Thing:
        row, port = self._address(spec), self._port(spec)
        if not row:
            raise DriverError(f"The project has no public address {spec.address}.")
        if not port:
            raise DriverError("There is no such port, or the server has none.")
        if row["port_id"] not in (None, port["id"]):
            raise DriverError(f"{row['floating_ip_address']} is in use for another port.")
        private = spec.private_address or first_address(port)
        fields = given({"port_id": port["id"], "fixed_ip_address": private or None})
        displaces = private == first_address(port)
        try:
            if displaces:
                own_addresses.suspend(self.api, [port["id"]])
            # Neutron wants the port whenever the private address is sent.
            changed = self.api.addresses.call("PUT", row["id"], body={"floatingip": fields})
        except DriverError:
            own_addresses.resume(self.api, [port["id"]])
            raise
        return _thing(changed["floatingip"])

    def find(self, spec: Association, marker: Marker) -> Thing | None:
        row, port = self._address(spec), self._port(spec)
        return _thing(row) if row and port and row["port_id"] == port["id"] else None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        things = map(_thing, self.api.addresses.several(ends(each)[0] for each in ids))
        return {thing.id: thing for thing in things if thing.id in ids}

    def delete(self, thing_id: str) -> None:
        address, port = ends(thing_id)
        row = self.api.addresses.find(address)
        if row and row["port_id"] == port:
            self.api.addresses.change(row, {"port_id": None})
        own_addresses.resume(self.api, [port])

    def _address(self, spec: Association) -> Row | None:
        if "." not in spec.address:
            return self.api.addresses.find(spec.address)
        return next(iter(self.api.addresses.own(floating_ip_address=spec.address)), None)

    def _port(self, spec: Association) -> Row | None:
        if spec.port:
            return self.api.ports.find(spec.port)
        if not (server := self.api.servers.find(spec.server or "")):
            return None
        ports = in_order(server, self.api.ports.list(device_id=server["id"]))
        holding = [
            port
            for port in ports
            if any(each["ip_address"] == spec.private_address for each in port["fixed_ips"])
        ]
        return next(iter(holding or ports), None)


def in_order(server: Row, ports: Iterable[Row]) -> list[Row]:
    """With the first interface first, which neither Nova nor Neutron tells."""
    first = labels.notes_of(server).get("port")
    return sorted(ports, key=lambda port: (port["id"] != first, port.get("created_at", "")))


def _thing(row: Row) -> Thing:
    return Thing(
        f"{row['id']}:{row['port_id']}",
        facts=Facts(address=row["floating_ip_address"]),
        actual={"private_address": row["fixed_ip_address"]},
    )
