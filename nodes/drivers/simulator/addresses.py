"""Gives a new thing addresses that nothing else has."""

import zlib
from collections.abc import Iterator, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from itertools import chain, islice
from typing import NamedTuple

from nodes.drivers import kinds
from nodes.drivers.contract import DriverError
from nodes.drivers.simulator.facts import gateway_of
from nodes.drivers.simulator.store import Found, Store

DEFAULT = "default"
"""The name of the network and the subnet that an account starts with."""
ELSEWHERE = "10.0.0.0/8"
"""The range of every subnet that was not made here."""
PUBLIC = "198.18.0.0/15"
"""Set aside for benchmarks, so it is nobody's real address."""
SMALL = 1024
BATCH = 32

_Pool = tuple[IPv4Address | IPv6Address, IPv4Address | IPv6Address]


class Lease(NamedTuple):
    network: str
    subnet: str
    address: str


class Addresses:
    def __init__(self, store: Store, thing_id: str) -> None:
        self.claims: set[str] = set()
        self._store = store
        self._seed = zlib.crc32(thing_id.encode())

    def public(self) -> str:
        return self._free([_hosts(PUBLIC)], "", "the public range")

    def private(self, network: str | None, subnet: str | None, wanted: str | None) -> Lease | None:
        """None on a network that has no subnet yet."""
        own = self._store.get(kinds.Subnet, subnet)
        if not subnet and network and self._store.get(kinds.Network, network):
            subnets = self._store.using(kinds.Subnet, network)
            # One that has the address, then IPv4 before IPv6.
            subnets.sort(key=lambda s: (not _has(s.spec, wanted), ":" in s.spec.cidr, s.spec.cidr))
            if (own := next(iter(subnets), None)) is None:
                return None
        if own:
            return Lease(own.spec.network, own.id, self._in_subnet(own, wanted))
        where = subnet or network or DEFAULT
        address = self._take(wanted, f" on {where}") if wanted else None
        address = address or self._free([_hosts(ELSEWHERE)], f" on {where}", where)
        return Lease(network or DEFAULT, where, address)

    def _in_subnet(self, subnet: Found[kinds.Subnet], wanted: str | None) -> str:
        spec, where = subnet.spec, f" on {subnet.id}"
        if wanted:
            if not _has(spec, wanted):
                raise DriverError(f"{wanted} is not in the subnet's range, {spec.cidr}.")
            return self._take(wanted, where)
        pools = [(ip_address(pool.start), ip_address(pool.end)) for pool in spec.pools]
        gateway = gateway_of(spec) if spec.has_gateway else None
        return self._free(pools or [_hosts(spec.cidr)], where, spec.cidr, but=gateway)

    def _take(self, address: str, where: str) -> str:
        self.claims.add(_claim(address, where))
        return address

    def _free(self, pools: Sequence[_Pool], where: str, name: str, but: str | None = None) -> str:
        candidates = (each for pool in pools for each in self._around(pool) if each != but)
        while batch := {_claim(each, where): each for each in islice(candidates, BATCH)}:
            for claim in self._store.unclaimed(each for each in batch if each not in self.claims):
                return self._take(batch[claim], where)
        raise DriverError(f"No address is left in {name}.")

    def _around(self, pool: _Pool) -> Iterator[str]:
        """Templates fix addresses near the ends of a small range, so its middle goes first."""
        first, last = pool
        size = int(last) - int(first) + 1
        start = size // 2 if size <= SMALL else self._seed % size
        return (str(first + step) for step in chain(range(start, size), range(start)))


def _hosts(cidr: str) -> _Pool:
    network = ip_network(cidr)
    return (network[1], network[-2]) if network.num_addresses > 2 else (network[0], network[-1])


def _has(subnet: kinds.Subnet, address: str | None) -> bool:
    return address is None or ip_address(address) in ip_network(subnet.cidr)


def _claim(address: str, where: str) -> str:
    return f"the address {address}{where}"
