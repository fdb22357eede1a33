"""Hands out addresses. Its caller holds the lock until a record claims them."""

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from ipaddress import IPv4Address, IPv4Network

from nodes.drivers.containers import surroundings
from nodes.drivers.containers.records import (
    DEFAULT,
    NetworkRecord,
    Place,
    PortRecord,
    PublicAddressRecord,
    ServerRecord,
    SubnetRecord,
)
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import DriverError


def _span(first: IPv4Address, last: IPv4Address) -> Iterator[IPv4Address]:
    return map(IPv4Address, range(int(first), int(last) + 1))


def is_host_in(address: IPv4Address, subnet: IPv4Network) -> bool:
    return subnet[0] < address < subnet[-1]


class Addresses:
    def __init__(self, records: Records, bridge: IPv4Network) -> None:
        self.records = records
        self.bridge = bridge
        holders: list[ServerRecord | PortRecord] = [
            *records.of_all_accounts(ServerRecord),
            *records.of_all_accounts(PortRecord),
        ]
        self._taken = {(one.subnet, one.address) for holder in holders for one in holder.places}
        on_bridge: list[ServerRecord | PublicAddressRecord] = [
            *records.of_all_accounts(ServerRecord),
            *records.of_all_accounts(PublicAddressRecord),
        ]
        self._taken |= {(DEFAULT, one.address) for one in on_bridge} | {(DEFAULT, bridge[1])}

    def on_bridge(self, wanted: str | None = None) -> IPv4Address:
        if wanted:
            return self._claim(DEFAULT, self.bridge, IPv4Address(wanted))
        # Podman, killed while it starts a container, keeps that address until the machine restarts.
        # Starting at random lets the next attempt get past it.
        hosts = range(int(self.bridge[1]), int(self.bridge[-1]))
        start = random.randrange(len(hosts))
        pool = map(IPv4Address, itertools.chain(hosts[start:], hosts[:start]))
        return self._first_free(DEFAULT, self.bridge, pool)

    def public(self, wanted: str | None) -> IPv4Address:
        """From the top of the bridge's range, which the host reaches with no route of its own."""
        if wanted:
            return self.on_bridge(wanted)
        from_the_top = (self.bridge[-number] for number in range(2, self.bridge.num_addresses))
        return self._first_free(DEFAULT, self.bridge, from_the_top)

    def places(self, asked: Sequence[tuple[str | None, str | None, str | None]]) -> list[Place]:
        """For each network, subnet and address. The fixed go first, so that no other takes them."""
        order = sorted(range(len(asked)), key=lambda number: asked[number][2] is None)
        given = {number: self._place(*asked[number]) for number in order}
        return [given[number] for number in range(len(asked))]

    def _place(self, network: str | None, subnet: str | None, wanted: str | None) -> Place:
        if {network, subnet} <= {None, DEFAULT}:
            return Place(network=DEFAULT, subnet=DEFAULT, address=self.on_bridge(wanted))
        chosen = self._subnet(network, subnet, wanted)
        if wanted and IPv4Address(wanted) in self.bridge:
            raise DriverError(f"{wanted} is in {self.bridge}, which this provider needs itself.")
        address = (
            self._claim(chosen.id, chosen.range, IPv4Address(wanted))
            if wanted
            else self._first_free(chosen.id, chosen.range, self._pool(chosen))
        )
        return Place(network=chosen.spec.network, subnet=chosen.id, address=address)

    def _subnet(self, network: str | None, subnet: str | None, wanted: str | None) -> SubnetRecord:
        if subnet:
            named = self.records.get(SubnetRecord, subnet)
            if network not in (None, named.spec.network):
                raise DriverError(f'The subnet "{named.name}" is not on the network {network}.')
            return named
        whole = self.records.get(NetworkRecord, network or DEFAULT)
        for each in sorted(self.records.all(SubnetRecord), key=lambda one: one.range):
            if each.spec.network == whole.id and (not wanted or IPv4Address(wanted) in each.range):
                return each
        holding = f" that holds {wanted}" if wanted else ""
        raise DriverError(f'The network "{whole.name}" has no subnet{holding}.')

    def _pool(self, subnet: SubnetRecord) -> Iterator[IPv4Address]:
        pools = [(IPv4Address(pool.start), IPv4Address(pool.end)) for pool in subnet.spec.pools]
        # A node with the address of the host's resolver would hide that from its neighbours.
        skipped = {subnet.gateway, *surroundings.resolvers()}
        for first, last in pools or [(subnet.range[1], subnet.range[-2])]:
            yield from (a for a in _span(first, last) if a not in skipped and a not in self.bridge)

    def _first_free(
        self, subnet: str, cidr: IPv4Network, pool: Iterable[IPv4Address]
    ) -> IPv4Address:
        if address := next((one for one in pool if (subnet, one) not in self._taken), None):
            return self._claim(subnet, cidr, address)
        raise DriverError(f"Every address in {cidr} is taken.")

    def _claim(self, subnet: str, cidr: IPv4Network, address: IPv4Address) -> IPv4Address:
        if not is_host_in(address, cidr):
            raise DriverError(f"{address} is not an address in {cidr}.")
        if (subnet, address) in self._taken:
            raise DriverError(f"The address {address} is taken.")
        self._taken.add((subnet, address))
        return address
