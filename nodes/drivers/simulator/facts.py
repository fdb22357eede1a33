"""What a cloud would choose for a new thing, derived from its id."""

import ipaddress

from nodes.drivers.contract import Facts
from nodes.drivers.kinds import Attachment, PublicAddress, Server, Spec, Volume

PRIVATE = ipaddress.ip_network("10.0.0.0/8")
# Set aside for benchmarks, so it is nobody's real address.
PUBLIC = ipaddress.ip_network("198.18.0.0/15")


def _address(thing_id: str, pool: ipaddress.IPv4Network | ipaddress.IPv6Network, n: int = 0) -> str:
    return str(pool[(int(thing_id[-12:], 16) + n) % (pool.num_addresses - 2) + 1])


def facts_of(thing_id: str, spec: Spec, region: str) -> Facts:
    if isinstance(spec, Server):
        addresses: dict[str, list[str]] = {}
        for n, interface in enumerate(spec.interfaces):
            address = interface.address or _address(thing_id, PRIVATE, n)
            addresses.setdefault(interface.network or "default", []).append(address)
        addresses = addresses or {"default": [_address(thing_id, PRIVATE)]}
        return Facts(
            address=next(iter(addresses.values()))[0],
            public_address=_address(thing_id, PUBLIC),
            addresses=addresses,
            hostname=f"{thing_id}.invalid",
            zone=spec.zone or f"{region}a",
            running=True,
        )
    if isinstance(spec, Volume):
        return Facts(zone=spec.zone or f"{region}a", size=spec.size or 1)
    if isinstance(spec, Attachment):
        return Facts(device=spec.device or "/dev/vdb")
    if isinstance(spec, PublicAddress):
        return Facts(address=spec.address or _address(thing_id, PUBLIC))
    return Facts()
