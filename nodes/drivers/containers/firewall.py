"""A node's nftables rules, as text. Only numbers and addresses get into it."""

from collections.abc import Iterable, Iterator, Sequence
from ipaddress import IPv4Address, IPv4Network, collapse_addresses
from typing import NamedTuple

from nodes.drivers.containers import rules
from nodes.drivers.containers.records import DEFAULT, ServerRecord
from nodes.drivers.containers.settings import PRIVATE_RANGES
from nodes.drivers.containers.surroundings import Mirror
from nodes.drivers.kinds import Rule

MANAGEMENT_PORT = 922
DOCKER_RESOLVER = "127.0.0.11"  # It would tell the names of all nodes, and relay when offline.
NEVER_OUTSIDE = (
    *PRIVATE_RANGES,
    *map(IPv4Network, ("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "100.64.0.0/10")),
    *map(IPv4Network, ("192.0.0.0/24", "198.18.0.0/15", "224.0.0.0/3")),
    IPv4Network("168.63.129.16/32"),  # Azure's services for its machines.
)
REFUSE = "reject with icmpx admin-prohibited"


class Fence(NamedTuple):
    """What holds for all of a provider's nodes, whatever their groups say."""

    signal_port: int
    closed: Sequence[IPv4Network]
    resolvers: Sequence[IPv4Address] = ()
    mirrors: Sequence[Mirror] = ()
    """Only those in closed ranges. The others need no exception, and their addresses change."""


def ruleset(
    server: ServerRecord, allowed: Sequence[Rule], peers: Sequence[ServerRecord], fence: Fence
) -> str:
    """It replaces the previous one in a single transaction."""
    inbound = [rule for rule in allowed if rule.direction == "ingress"]
    outbound = [rule for rule in allowed if rule.direction == "egress"]
    chains = [
        _chain("input", "type filter hook input priority 0; policy drop", *_input(server)),
        _chain(
            "output", "type filter hook output priority 0; policy drop", *_output(server, fence)
        ),
        _chain("inbound", *_inbound(server, inbound, peers)),
        _chain("outbound", *_accepts("daddr", server, outbound, peers), REFUSE),
    ]
    table = "table inet stackyard"
    return f"{table}\ndelete {table}\n{table} {{\n{''.join(chains)}}}\n"


def _chain(name: str, *statements: str) -> str:
    body = "".join(f"    {statement};\n" for statement in statements)
    return f"  chain {name} {{\n{body}  }}\n"


def _set(members: Iterable[object]) -> str:
    return f"{{ {', '.join(sorted(set(map(str, members))))} }}"


def _input(server: ServerRecord) -> Iterator[str]:
    yield "iif lo accept"
    yield "meta nfproto ipv6 drop"
    yield "ct state vmap { established: accept, related: accept, invalid: drop }"
    yield f"ip saddr {server.subnet[1]} tcp dport {MANAGEMENT_PORT} accept"
    yield f"tcp dport {MANAGEMENT_PORT} drop"
    yield "goto inbound"


def _inbound(
    server: ServerRecord, allowed: Sequence[Rule], peers: Sequence[ServerRecord]
) -> Iterator[str]:
    """Another owner's node gets in only by a rule that names its group."""
    yield from _accepts("saddr", server, [rule for rule in allowed if rule.group], peers)
    yield f"ip saddr != {_set([server.subnet[1], *_members(DEFAULT, server, peers)])} drop"
    yield from _accepts("saddr", server, [rule for rule in allowed if not rule.group], peers)


def _output(server: ServerRecord, fence: Fence) -> Iterator[str]:
    subnet = server.subnet
    yield f"ip daddr {DOCKER_RESOLVER} drop"
    yield "oif lo accept"
    yield "meta nfproto ipv6 drop"
    yield f"ip saddr != {server.address} drop"
    yield "ct state established,related accept"
    yield f"ip daddr {subnet[1]} tcp dport {fence.signal_port} accept"
    for resolver in fence.resolvers:
        yield f"ip daddr {resolver} meta l4proto {{ tcp, udp }} th dport 53 accept"
    for mirror in fence.mirrors:
        yield f"ip daddr {mirror.address} tcp dport {mirror.port} goto outbound"
    # Other nodes guard themselves. The host has the first address, and hears broadcasts.
    yield f"ip daddr {subnet[2]}-{subnet[-2]} goto outbound"
    yield f"ip daddr {_set(collapse_addresses(fence.closed))} {REFUSE}"
    yield "goto outbound"


def _members(group: str, server: ServerRecord, peers: Sequence[ServerRecord]) -> list[IPv4Address]:
    if group == DEFAULT:
        return [peer.address for peer in peers if peer.owner == server.owner]
    return [peer.address for peer in peers if group in peer.groups]


def _accepts(
    end: str, server: ServerRecord, allowed: Sequence[Rule], peers: Sequence[ServerRecord]
) -> Iterator[str]:
    for rule in allowed:
        others: Sequence[object] = (
            _members(rule.group, server, peers)
            if rule.group
            else [IPv4Network(rule.cidr or "0.0.0.0/0", strict=False)]
        )
        if others:
            yield " ".join([f"ip {end} {_set(others)}", *_traffic(rule), "accept"])


def _traffic(rule: Rule) -> Iterator[str]:
    protocol = rules.protocol_number(rule)
    if protocol is not None:
        yield f"meta l4proto {protocol}"
    if protocol in rules.WITH_PORTS:
        span = rules.ports(rule)
        yield f"th dport {span[0]}-{span[-1]}" if len(span) > 1 else f"th dport {span[0]}"
    elif protocol == rules.ICMP:
        fields = {"type": rule.from_port, "code": rule.to_port}
        yield from (f"icmp {name} {value}" for name, value in fields.items() if value is not None)
