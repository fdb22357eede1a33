"""Spells a firewall rule in one way, so that rules which allow the same traffic are equal."""

from collections.abc import Callable, Iterable, Mapping
from ipaddress import ip_network
from typing import Any, Final, Literal

from nodes.drivers.kinds import Rule
from stacks.language.values import LATER
from stacks.resources.base import Instance, Invalid

# IANA's numbers, under the names that Neutron and EC2 accept.
# fmt: off
NUMBERS: Final = {
    "icmp": 1, "igmp": 2, "ipip": 4, "tcp": 6, "egp": 8, "udp": 17, "dccp": 33, "ipv6-encap": 41,
    "ipv6-route": 43, "ipv6-frag": 44, "rsvp": 46, "gre": 47, "esp": 50, "ah": 51, "icmpv6": 58,
    "ipv6-icmp": 58, "ipv6-nonxt": 59, "ipv6-opts": 60, "ospf": 89, "vrrp": 112, "pgm": 113,
    "sctp": 132, "udplite": 136,
}
# fmt: on
NAMES: Final = {1: "icmp", 6: "tcp", 17: "udp"}
ICMP: Final = ("icmp", "58")
WITH_PORTS: Final = ("tcp", "udp", "33", "132", "136")
LAST_PORT: Final = 65535

Ports = tuple[int | None, int | None]


class BadRule(Exception):
    def __init__(self, message: str, *, unsupported: bool = False) -> None:
        super().__init__(message)
        self.unsupported = unsupported


def read_rules(it: Instance, name: str, read: Callable[[Mapping[str, Any]], Rule]) -> list[Rule]:
    """The rules under one property, which is blamed for a bad one."""
    rules = []
    for number, given in enumerate(it.properties.get(name, ()), start=1):
        try:
            rules.append(read(given))
        except BadRule as bad:
            message = f"Rule {number} of {name}: {bad}"
            raise Invalid(name, message, unsupported=bad.unsupported) from None
    return rules


def distinct(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    return tuple(dict.fromkeys(rules))


def protocol_of(given: str | None) -> str | None:
    if given == LATER:
        return LATER
    word = (given or "all").lower()
    if word in ("all", "-1"):
        return None
    number = int(word) if word.isdecimal() and len(word) <= 3 else NUMBERS.get(word, -1)
    if not 0 <= number <= 255:
        raise BadRule(f'"{given}" is not tcp, udp, icmp or a protocol number.')
    return NAMES.get(number, str(number))


def rule(
    direction: Literal["ingress", "egress"],
    ip_version: Literal[4, 6],
    protocol: str | None,
    ports: Ports,
    cidr: str | None,
    group: str | None,
) -> Rule:
    if protocol == "icmp" and ip_version == 6:
        protocol = "58"
    first, last = _ports(protocol, *(None if port == -1 else port for port in ports))
    return Rule(
        direction=direction,
        ip_version=ip_version,
        protocol=protocol,
        from_port=first,
        to_port=last,
        cidr=_addresses(cidr, ip_version) if cidr else None,
        group=group,
    )


def _ports(protocol: str | None, first: int | None, last: int | None) -> Ports:
    if protocol == LATER or (first is None and last is None):
        return first, last
    if protocol in ICMP:
        if first is None or not (0 <= first <= 255 and 0 <= (last or 0) <= 255):
            raise BadRule("For ICMP, the ports are a type and perhaps a code, from 0 to 255.")
        return first, last
    if protocol not in WITH_PORTS:
        raise BadRule("Ports need a protocol that has them, such as tcp or udp.")
    if first is None or last is None:
        raise BadRule("Give both the first port and the last.")
    if not 0 <= first <= last <= LAST_PORT:
        raise BadRule(f"{first} to {last} is not a range of ports between 0 and {LAST_PORT}.")
    return (None, None) if first <= 1 and last == LAST_PORT else (first, last)


def _addresses(cidr: str, ip_version: int) -> str | None:
    if cidr == LATER:
        return LATER
    try:
        network = ip_network(cidr, strict=False)
    except ValueError:
        raise BadRule(f'"{cidr}" is not an address range such as 10.0.0.0/24.') from None
    if network.version != ip_version:
        raise BadRule(f'"{cidr}" is not an IPv{ip_version} range.')
    return str(network) if network.prefixlen else None
