"""Virtual networks, their subnets and their ports."""

from collections.abc import Iterable, Iterator
from ipaddress import IPv4Address, IPv4Network
from typing import Any

from nodes.drivers.containers.handlers.base import ONE_ZONE, RecordHandler
from nodes.drivers.containers.handlers.groups import group_ids
from nodes.drivers.containers.network.addresses import is_host_in
from nodes.drivers.containers.network.bridge import hardware_address
from nodes.drivers.containers.records import DEFAULT, NetworkRecord, PortRecord, SubnetRecord
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import DriverError, Facts, Marker, Objection
from nodes.drivers.kinds import FixedAddress, Network, Port, Subnet

NOT_FOR_NODES = tuple(map(IPv4Network, ("0.0.0.0/8", "127.0.0.0/8", "224.0.0.0/3")))
LONGEST_PREFIX = 30


def address_objections(
    field: str, texts: Iterable[str | None], within: IPv4Network | None = None
) -> Iterator[Objection]:
    for text in texts:
        if text is None:
            continue
        try:
            address = IPv4Address(text)
        except ValueError:
            yield Objection(field, f'"{text}" is not an IPv4 address. Nodes here have no IPv6.')
        else:
            if within and not is_host_in(address, within):
                yield Objection(field, f"{text} is not an address in {within}.")


def default_objections(spec: object, field: str) -> Iterator[Objection]:
    if getattr(spec, field) == DEFAULT:
        yield Objection(field, f"The default {field} cannot be changed. Declare one of your own.")


def _range(text: str | None) -> IPv4Network | None:
    try:
        return IPv4Network(text, strict=False) if text else None
    except ValueError:
        return None


def _range_objections(text: str | None) -> Iterator[Objection]:
    if text is None:
        return
    if (cidr := _range(text)) is None:
        yield Objection("cidr", f'"{text}" is not an IPv4 range. Nodes here have no IPv6.')
    elif cidr.prefixlen > LONGEST_PREFIX or any(map(cidr.overlaps, NOT_FOR_NODES)):
        yield Objection("cidr", f"Nodes cannot have addresses in {cidr}.")


def refuse_overlap(cidr: IPv4Network, others: Iterable[SubnetRecord]) -> None:
    for other in others:
        if cidr.overlaps(other.range):
            raise DriverError(f'{cidr} overlaps {other.range} of the subnet "{other.name}".')


class Networks(RecordHandler[Network, NetworkRecord]):
    record_class = NetworkRecord
    rewires = True
    updatable = frozenset({"name", "port_security", "tags"})
    honours = updatable | {"cidr", "routed"}
    harmless = {
        "dns": "Nodes use this machine's resolver.",
        "dns_hostnames": "No resolver knows the nodes' names.",
        "shared": "Every stack on this provider can use the network, and no other.",
    }

    def objections(self, spec: Network) -> Iterable[Objection]:
        return _range_objections(spec.cidr)

    def facts(self, record: NetworkRecord, records: Records) -> Facts:
        return Facts(default_group=DEFAULT)


class Subnets(RecordHandler[Subnet, SubnetRecord]):
    record_class = SubnetRecord
    updatable = frozenset({"name", "gateway", "has_gateway", "pools", "public", "tags"})
    honours = updatable | {"network", "cidr"}
    harmless = ONE_ZONE | {
        "dhcp": "Nodes get their addresses without DHCP.",
        "dns_servers": "Nodes use this machine's resolver.",
    }

    def objections(self, spec: Subnet) -> Iterable[Objection]:
        yield from default_objections(spec, "network")
        yield from _range_objections(spec.cidr)
        cidr, own = _range(spec.cidr), self.settings.subnet
        if cidr and cidr.subnet_of(own):
            yield Objection("cidr", f"{cidr} is in {own}, which this provider needs itself.")
        yield from address_objections("gateway", [spec.gateway], cidr)
        for pool in spec.pools:
            yield from address_objections("pools", [pool.start, pool.end], cidr)

    def details(self, spec: Subnet, marker: Marker, records: Records) -> dict[str, Any]:
        cidr = IPv4Network(spec.cidr, strict=False)
        whole = _range(records.get(NetworkRecord, spec.network).spec.cidr)
        if whole and not cidr.subnet_of(whole):
            raise DriverError(f"{cidr} is not within the network's {whole}.")
        refuse_overlap(
            cidr, (s for s in records.all(SubnetRecord) if s.spec.network == spec.network)
        )
        return {}

    def facts(self, record: SubnetRecord, records: Records) -> Facts:
        facts = Facts(network=record.spec.network)
        if record.gateway:
            facts["gateway"] = str(record.gateway)
        return facts


def _port_groups(spec: Port, owner: str, records: Records) -> tuple[str, ...]:
    named = [DEFAULT] if spec.security_groups is None else spec.security_groups
    return group_ids(named, owner, records)


class Ports(RecordHandler[Port, PortRecord]):
    record_class = PortRecord
    rewires = True
    updatable = frozenset({"name", "security_groups", "port_security", "description", "tags"})
    honours = updatable | {"network", "addresses"}

    def objections(self, spec: Port) -> Iterable[Objection]:
        return address_objections("addresses", (one.address for one in spec.addresses))

    def details(self, spec: Port, marker: Marker, records: Records) -> dict[str, Any]:
        asked = [(spec.network, a.subnet, a.address) for a in spec.addresses or [FixedAddress()]]
        return {
            "places": self.addresses(records).places(asked),
            "groups": _port_groups(spec, marker.owner, records),
        }

    def revised(self, old: PortRecord, spec: Port, records: Records) -> dict[str, Any]:
        return {"groups": _port_groups(spec, old.owner, records)}

    def facts(self, record: PortRecord, records: Records) -> Facts:
        first = record.places[0]
        return Facts(
            address=str(first.address),
            network=first.network,
            mac=hardware_address(first.address),
            fixed_addresses=[
                {"subnet": p.subnet, "address": str(p.address)} for p in record.places
            ],
        )
