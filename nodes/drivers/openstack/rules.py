"""Between Stackyard's rules and Neutron's.

Neutron respells a rule but never changes one, so its description keeps the rule as it was asked.
"""

import json
from typing import Final

from nodes.drivers.kinds import SELF, Rule
from nodes.drivers.openstack import labels
from nodes.drivers.openstack.api import Row

OWN: Final = "[stackyard:rule] "
REPLACES_EGRESS: Final = "Replaces the default way out."
ALL_OUT: Final = Rule(direction="egress")
_SPELLINGS: Final = {"1": "icmp", "6": "tcp", "17": "udp", "ipv6-icmp": "58", "icmpv6": "58"}
_ICMP: Final = ("icmp", "58")


def as_text(rule: Rule) -> str:
    return json.dumps([value for _, value in rule], separators=(",", ":"))


def from_text(text: str) -> Rule:
    return Rule(**dict(zip(Rule.model_fields, json.loads(text), strict=False)))


def fields(rule: Rule, group: str, ids: dict[str, str]) -> Row:
    """`ids` has the id for each other group that the rule may name."""
    first = 1 if rule.from_port == 0 and rule.protocol not in _ICMP else rule.from_port
    return {
        "security_group_id": group,
        "direction": rule.direction,
        "ethertype": f"IPv{rule.ip_version}",
        "protocol": rule.protocol,
        "port_range_min": first,
        "port_range_max": rule.to_port,
        "remote_ip_prefix": rule.cidr,
        "remote_group_id": (ids | {SELF: group})[rule.group] if rule.group else None,
    }


def meaning(row: Row) -> Rule:
    """Equal for any two rules that Neutron takes for duplicates."""
    protocol = _SPELLINGS.get(row["protocol"], row["protocol"])
    ports = row["port_range_min"], row["port_range_max"]
    first, last = (None, None) if ports == (1, 65535) else ports
    cidr = row["remote_ip_prefix"]
    group = row["remote_group_id"] or row.get("remote_address_group_id")
    return Rule(
        direction=row["direction"],
        ip_version=6 if row["ethertype"] == "IPv6" else 4,
        protocol="58" if protocol == "icmp" and row["ethertype"] == "IPv6" else protocol,
        from_port=first,
        to_port=last,
        cidr=None if not cidr or cidr.endswith("/0") else cidr,
        group=SELF if group == row["security_group_id"] else group,
    )


def as_asked(row: Row) -> Rule:
    text = row["description"] or ""
    return from_text(text.removeprefix(OWN)) if text.startswith(OWN) else meaning(row)


def is_apart(row: Row) -> bool:
    """It is a GroupRule."""
    return bool(labels.attempt_of(row["description"]))


def replaces_egress(row: Row) -> bool:
    return is_apart(row) and row["description"].startswith(REPLACES_EGRESS)
