"""Where each server stands among the others, worked out from the records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network

from nodes.drivers.containers.network import rules
from nodes.drivers.containers.network.routes import Routes
from nodes.drivers.containers.records import (
    DEFAULT,
    AssociationRecord,
    NetworkRecord,
    Place,
    PortRecord,
    ServerRecord,
    SubnetRecord,
)
from nodes.drivers.containers.store import Records
from nodes.drivers.kinds import Rule


@dataclass(frozen=True)
class End:
    """One address of a server, and all that holds for it."""

    server: ServerRecord
    subnet: str
    range: IPv4Network
    address: IPv4Address
    groups: Sequence[str]
    rules: Sequence[Rule]
    own_public: IPv4Address | None
    floating: IPv4Address | None
    leads_out: bool

    @property
    def on_bridge(self) -> bool:
        return self.subnet == DEFAULT

    @property
    def public(self) -> list[IPv4Address]:
        """Where the host reaches it, the best first."""
        return [address for address in (self.floating, self.own_public) if address]

    def is_in(self, group: str, seen_by: "End") -> bool:
        """Each owner has a default group of its own."""
        return group in self.groups and (
            group != DEFAULT or self.server.owner == seen_by.server.owner
        )


class Layout:
    def __init__(self, records: Records, servers: Iterable[ServerRecord]) -> None:
        self._records = records
        self._routes = Routes(records)
        self._rules = rules.Rulebook(records)
        self._floating = {
            (link.holder, link.private): link.public for link in records.all(AssociationRecord)
        }
        self.ends = {
            server.id: [self._end(server, place) for place in server.places] for server in servers
        }

    def peers(self, end: End) -> list[End]:
        """The ends of other servers that it has a path to."""
        return [
            other
            for server_id, ends in self.ends.items()
            if server_id != end.server.id
            for other in ends
            if self._routes.joined(end.subnet, other.subnet)
        ]

    def on_bridge(self, server: ServerRecord) -> set[IPv4Address]:
        """The addresses under which it is seen on the bridge."""
        ends = self.ends[server.id]
        own = (end.address for end in ends if end.on_bridge)
        return {server.address, *own, *(end.floating for end in ends if end.floating)}

    def of_owner(self, owner: str) -> set[IPv4Address]:
        servers = (ends[0].server for ends in self.ends.values())
        return {a for server in servers if server.owner == owner for a in self.on_bridge(server)}

    def _end(self, server: ServerRecord, place: Place) -> End:
        port = self._records.find(PortRecord, place.port)
        subnet = self._records.find(SubnetRecord, place.subnet)
        groups = port.groups if port else server.groups
        floating = self._floating.get((place.port or server.id, place.address))
        if subnet:
            own = server.address if server.public and place == server.places[0] else None
        else:
            own = None if server.spec.public is False else place.address
        filtered = self._is_filtered(place, port)
        return End(
            server=server,
            subnet=place.subnet,
            range=subnet.range if subnet else server.subnet,
            address=place.address,
            groups=groups,
            rules=self._rules.of(groups, server.owner) if filtered else rules.EVERYTHING,
            own_public=own,
            floating=floating,
            leads_out=self._routes.leads_out(
                place.subnet, has_public_address=bool(own or floating)
            ),
        )

    def _is_filtered(self, place: Place, port: PortRecord | None) -> bool:
        if port and port.spec.port_security is not None:
            return port.spec.port_security
        network = self._records.find(NetworkRecord, place.network)
        return network is None or network.spec.port_security
