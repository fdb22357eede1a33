"""A node's nftables rules, as text. Only numbers and addresses get into it."""

from collections.abc import Iterable, Iterator, Sequence
from ipaddress import IPv4Address, IPv4Network, collapse_addresses
from typing import NamedTuple

from nodes.drivers.containers.network import rules
from nodes.drivers.containers.network.layout import End, Layout
from nodes.drivers.containers.records import ServerRecord
from nodes.drivers.containers.settings import PRIVATE_RANGES
from nodes.drivers.containers.surroundings import Mirror
from nodes.drivers.kinds import Rule

MANAGEMENT_PORT = 922
"""Stackyard's sshd over TCP, and the tunnel over UDP."""
TUNNEL = "tunnel"
TUNNELLED = 0x5359
"""Marks a packet as it enters the tunnel, and stays on its wrapping. No node can set a mark."""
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


class Firewall:
    def __init__(self, server: ServerRecord, layout: Layout, fence: Fence) -> None:
        self.server, self.layout, self.fence = server, layout, fence
        self.host = server.subnet[1]
        self.ends = layout.ends[server.id]
        self.peers = {end.address: layout.peers(end) for end in self.ends}
        self.tunnelled = [end for end in self.ends if not end.on_bridge]

    def ruleset(self) -> str:
        """It replaces the previous one in a single transaction."""
        chains = [
            _hook("filter", "prerouting", -150, "accept", self._arriving()),
            _hook("nat", "prerouting", -100, "accept", self._to_private()),
            _hook("filter", "input", 0, "drop", self._input()),
            _hook("filter", "forward", 0, "drop", []),
            _hook("filter", "output", 0, "drop", self._output()),
            _hook("nat", "postrouting", 100, "accept", self._to_public()),
            _hook("filter", "postrouting", 200, "accept", self._leaving()),
            _chain("outbound", [*self._outbound(), REFUSE]),
            *(_chain(f"to_{int(end.address)}", self._inbound(end)) for end in self.ends),
        ]
        table = "table inet stackyard"
        return f"{table}\ndelete {table}\n{table} {{\n{''.join(chains)}}}\n"

    def _arriving(self) -> Iterator[str]:
        """A template's addresses mean nothing on the bridge."""
        yield f"iifname eth0 ip daddr != {_set(self.layout.on_bridge(self.server))} drop"

    def _to_private(self) -> Iterator[str]:
        yield f"meta l4proto {{ tcp, udp }} th dport {MANAGEMENT_PORT} accept"
        for end in self.ends:
            if public := set(end.public) - {end.address}:
                yield f"iifname eth0 ip daddr {_set(public)} dnat ip to {end.address}"

    def _to_public(self) -> Iterator[str]:
        for end in self.tunnelled:
            public = end.floating or self.server.address
            yield f"oifname eth0 ip saddr {end.address} snat ip to {public}"

    def _input(self) -> Iterator[str]:
        yield "iif lo accept"
        yield "meta nfproto ipv6 drop"
        if far := {p.server.address for end in self.tunnelled for p in self.peers[end.address]}:
            yield f"iifname eth0 ip saddr {_set(far)} udp dport {MANAGEMENT_PORT} accept"
        yield f"udp dport {MANAGEMENT_PORT} drop"
        yield "ct state vmap { established: accept, related: accept, invalid: drop }"
        yield f"iifname eth0 ip saddr {self.host} tcp dport {MANAGEMENT_PORT} accept"
        yield f"tcp dport {MANAGEMENT_PORT} drop"
        yield f"iifname eth0 ip saddr != {self.server.subnet} drop"
        for end in self.ends:
            onward = f"ip daddr {end.address} goto to_{int(end.address)}"
            yield f"iifname eth0 {onward}"
            if not end.on_bridge and (peers := self._peer_addresses(end)):
                yield f"iifname {TUNNEL} ip saddr {_set(peers)} {onward}"

    def _inbound(self, end: End) -> Iterator[str]:
        """Over the bridge, another owner's node gets in only by a rule that names its group."""
        allowed = [rule for rule in end.rules if rule.direction == "ingress"]
        yield from self._accepts("saddr", end, [rule for rule in allowed if rule.group])
        known = self.layout.of_owner(self.server.owner) | ({self.host} if end.public else set())
        yield f"iifname eth0 ip saddr != {_set(known)} drop"
        yield from self._accepts("saddr", end, [rule for rule in allowed if not rule.group])

    def _output(self) -> Iterator[str]:
        yield f"meta mark {TUNNELLED} accept"
        yield f"ip daddr {DOCKER_RESOLVER} drop"
        yield "oif lo accept"
        yield "meta nfproto ipv6 drop"
        yield "ct state established,related accept"
        for end in self.tunnelled:
            if peers := self._peer_addresses(end):
                pair = f"ip saddr {end.address} ip daddr {_set(peers)}"
                yield f"oifname {TUNNEL} {pair} goto outbound"
        yield f"oifname {TUNNEL} {REFUSE}"
        yield f"ip daddr {self.host} tcp dport {self.fence.signal_port} accept"
        for resolver in self.fence.resolvers:
            yield f"ip daddr {resolver} meta l4proto {{ tcp, udp }} th dport 53 accept"
        yield from self._way_out()

    def _way_out(self) -> Iterator[str]:
        for end in self.ends:
            if not end.leads_out:
                yield f"ip saddr {end.address} {REFUSE}"
        for mirror in self.fence.mirrors:
            yield f"ip daddr {mirror.address} tcp dport {mirror.port} goto outbound"
        # Other nodes guard themselves. The host has the first address, and hears broadcasts.
        yield f"ip daddr {self.server.subnet[2]}-{self.server.subnet[-2]} goto outbound"
        closed = collapse_addresses([*self.fence.closed, *(end.range for end in self.ends)])
        yield f"ip daddr {_set(closed)} {REFUSE}"
        yield "goto outbound"

    def _outbound(self) -> Iterator[str]:
        for end in self.ends:
            allowed = [rule for rule in end.rules if rule.direction == "egress"]
            yield from (f"ip saddr {end.address} {s}" for s in self._accepts("daddr", end, allowed))

    def _leaving(self) -> Iterator[str]:
        """After translation, and for open connections too: nothing leaves under a false name."""
        yield f"udp dport {MANAGEMENT_PORT} meta mark != {TUNNELLED} drop"
        yield f"oifname eth0 ip saddr != {_set(self.layout.on_bridge(self.server))} drop"
        if self.tunnelled:
            yield f"oifname {TUNNEL} ip saddr != {_set(end.address for end in self.tunnelled)} drop"
            yield f"oifname {TUNNEL} meta mark set {TUNNELLED}"

    def _peer_addresses(self, end: End) -> list[IPv4Address]:
        return [peer.address for peer in self.peers[end.address]]

    def _accepts(self, side: str, end: End, allowed: Iterable[Rule]) -> Iterator[str]:
        for rule in allowed:
            others: Sequence[object] = (
                [peer.address for peer in self.peers[end.address] if peer.is_in(rule.group, end)]
                if rule.group
                else [IPv4Network(rule.cidr or "0.0.0.0/0", strict=False)]
            )
            if others:
                yield " ".join([f"ip {side} {_set(others)}", *_traffic(rule), "accept"])


def _chain(name: str, statements: Iterable[str]) -> str:
    body = "".join(f"    {statement};\n" for statement in statements)
    return f"  chain {name} {{\n{body}  }}\n"


def _hook(kind: str, hook: str, priority: int, policy: str, statements: Iterable[str]) -> str:
    head = f"type {kind} hook {hook} priority {priority}; policy {policy}"
    return _chain(f"{kind}_{hook}", [head, *statements])


def _set(members: Iterable[object]) -> str:
    return f"{{ {', '.join(sorted(set(map(str, members))))} }}"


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
