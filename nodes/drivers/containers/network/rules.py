"""What a security group's rules mean here."""

from collections.abc import Iterable, Iterator
from ipaddress import IPv4Address, ip_network

from nodes.drivers.containers.records import DEFAULT, GroupRecord, GroupRuleRecord
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import Link
from nodes.drivers.kinds import Rule

ICMP, TCP, UDP, DCCP, SCTP, UDP_LITE = 1, 6, 17, 33, 132, 136
PROTOCOLS = {"icmp": ICMP, "tcp": TCP, "udp": UDP, "sctp": SCTP, "icmpv6": 58}
WITH_PORTS = (TCP, UDP, DCCP, SCTP, UDP_LITE)
DEFAULT_RULES = (Rule(group=DEFAULT), Rule(direction="egress"))
EVERYTHING = (Rule(), Rule(direction="egress"))

WIDE_RANGE = 10
"""Of a range with more ports, only those that usually serve pages get a link."""
PAGE_PORTS = (80, 443, 3000, 5000, 8000, 8080, 8443)
TLS_PORTS = (443, 8443)


def protocol_number(rule: Rule) -> int | None:
    if rule.protocol is None:
        return None
    return PROTOCOLS.get(rule.protocol.lower()) or int(rule.protocol)


def ports(rule: Rule) -> range:
    first = rule.from_port or 0
    return range(first, (65535 if rule.to_port is None else rule.to_port) + 1)


def faults(rule: Rule) -> Iterator[str]:
    if rule.cidr is not None:
        try:
            ip_network(rule.cidr, strict=False)
        except ValueError:
            yield f'"{rule.cidr}" is not an address range such as 10.0.0.0/24.'
    if rule.cidr and rule.group:
        yield "A rule names an address range or a group, not both."
    yield from _protocol_faults(rule)


def _protocol_faults(rule: Rule) -> Iterator[str]:
    try:
        number = protocol_number(rule)
    except ValueError:
        number = -1
    ends = [end for end in (rule.from_port, rule.to_port) if end is not None]
    if number is not None and not 0 <= number <= 255:
        yield f'"{rule.protocol}" is not tcp, udp, icmp or a protocol number.'
    elif number == ICMP and not all(0 <= end <= 255 for end in ends):
        yield "An ICMP type or code is between 0 and 255."
    elif number in WITH_PORTS and not (ports(rule) and all(0 <= end <= 65535 for end in ends)):
        yield f"{rule.from_port} to {rule.to_port} is not a range of ports between 0 and 65535."


def _lets_all_out(rule: Rule) -> bool:
    anywhere = not rule.group and rule.cidr in (None, "0.0.0.0/0")
    return rule.direction == "egress" and rule.protocol is None and anywhere


class Rulebook:
    def __init__(self, records: Records) -> None:
        self._own = {group.id: group.rules for group in records.all(GroupRecord)}
        self._own[DEFAULT] = DEFAULT_RULES
        self._added = records.all(GroupRuleRecord)

    def of(self, groups: Iterable[str], owner: str) -> list[Rule]:
        """Without those for IPv6, of which a node has none."""
        rules = (rule for group in groups for rule in self._of_group(group, owner))
        return [rule for rule in rules if rule.ip_version == 4 and ":" not in (rule.cidr or "")]

    def _of_group(self, group: str, owner: str) -> list[Rule]:
        """What one owner adds to the default group does not open another's nodes."""
        added = [
            one
            for one in self._added
            if one.group == group and (group != DEFAULT or one.owner == owner)
        ]
        replaced = any(one.spec.replaces_default_egress for one in added)
        own = (rule for rule in self._own.get(group, ()) if not (replaced and _lets_all_out(rule)))
        return [*own, *(one.rule for one in added)]


def links(address: IPv4Address, visitor: IPv4Address, rules: Iterable[Rule]) -> list[Link]:
    opened: set[int] = set()
    for rule in rules:
        admits = not rule.group and visitor in ip_network(rule.cidr or "0.0.0.0/0", strict=False)
        if rule.direction == "ingress" and admits and protocol_number(rule) in (TCP, None):
            span = ports(rule) if rule.protocol else range(65536)
            opened.update(span if len(span) <= WIDE_RANGE else (p for p in PAGE_PORTS if p in span))
    return [
        Link(port=port, url=f"{'https' if port in TLS_PORTS else 'http'}://{address}:{port}/")
        for port in sorted(opened - {0, 22})
    ]
