"""Judges from specs alone whether SSH will reach a server. It asks nobody."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from ipaddress import ip_network
from typing import Any, Generic, NamedTuple, TypeVar

from nodes.drivers.kinds import (
    SELF,
    Association,
    GroupRule,
    Interface,
    Network,
    Port,
    Rule,
    SecurityGroup,
    Server,
    Spec,
    Subnet,
)
from nodes.reach.settings import SSH_PORT, CloudSettings

S = TypeVar("S", bound=Spec)


class Open(IntEnum):
    """Of several ways, `max` gives the best."""

    NO = 0
    PERHAPS = 1
    YES = 2


class Planned(NamedTuple, Generic[S]):
    spec: S
    id: str
    label: str
    near: frozenset[str]
    """Its own label and those that it refers to. An id that is not known is one of theirs."""
    is_public: bool = False
    """It exists, and was given a public address of its own."""


class Layout:
    def __init__(self, things: Iterable[Planned[Any]], reach: CloudSettings, later: str) -> None:
        """`later` is what a text reads as while it is not known."""
        self._reach = reach
        self._later = later
        self._of: defaultdict[type[Spec], list[Planned[Any]]] = defaultdict(list)
        self._named: defaultdict[tuple[type[Spec], str], list[Planned[Any]]] = defaultdict(list)
        self._new: defaultdict[tuple[type[Spec], str], list[Planned[Any]]] = defaultdict(list)
        for thing in things:
            kind = type(thing.spec)
            self._of[kind].append(thing)
            for word in {thing.id, getattr(thing.spec, "name", thing.id)}:
                self._named[kind, word].append(thing)
            if thing.id == later:
                self._new[kind, thing.label].append(thing)

    def route(self, server: Planned[Server]) -> Open:
        """Whether it has an address that the worker or the jump host can get to."""
        if self._reach.jump_host or self._reach.private_route or server.is_public:
            return Open.YES
        return max(self._own_address(server), self._floating_address(server))

    def firewall(self, server: Planned[Server]) -> Open:
        """Whether its groups let SSH in."""
        groups = self._groups(server)
        return max((x if isinstance(x, Open) else self._admits(x) for x in groups), default=Open.NO)

    def groups(self, server: Planned[Server]) -> list[Planned[SecurityGroup]]:
        return [group for group in self._groups(server) if not isinstance(group, Open)]

    def _find(
        self, kind: type[S], holder: Planned[Any], *words: str | None
    ) -> Sequence[Planned[S] | None]:
        """The things that ids or names may mean, with None where one means something else."""
        found: list[Planned[S] | None] = []
        given = [word for word in words if word]
        for word in (word for word in given if self._later not in word):
            found += self._named.get((kind, word), [None])
        if unknown := sum(self._later in word for word in given):
            new = [x for label in sorted(holder.near) for x in self._new.get((kind, label), ())]
            found += new if len(new) >= unknown else [*new, None]
        return found

    def _own_address(self, server: Planned[Server]) -> Open:
        if server.spec.public is not None:
            return Open.YES if server.spec.public else Open.NO
        subnets = self._subnets(server, next(iter(server.spec.interfaces), Interface()))
        return max(
            (
                Open.PERHAPS if x is None else Open.YES if x.spec.public else Open.NO
                for x in subnets
            ),
            default=Open.PERHAPS,
        )

    def _subnets(self, holder: Planned[Any], place: Interface) -> Iterator[Planned[Subnet] | None]:
        for port in self._find(Port, holder, place.port):
            if port is None:
                yield None
                continue
            subnet = next((each.subnet for each in port.spec.addresses), None)
            yield from self._subnets(port, Interface(network=port.spec.network, subnet=subnet))
        yield from self._find(Subnet, holder, place.subnet)
        for network in () if place.subnet else self._find(Network, holder, place.network):
            subnets = self._of[Subnet]
            on_it = [x for x in subnets if network in self._find(Network, x, x.spec.network)]
            yield from on_it if network else [None]

    def _floating_address(self, server: Planned[Server]) -> Open:
        ports = self._find(Port, server, *(each.port for each in server.spec.interfaces))
        if any(end and end.label in self._pointed_at for end in (server, *ports)):
            return Open.YES
        return Open.PERHAPS if None in self._pointed_at else Open.NO

    @cached_property
    def _pointed_at(self) -> set[str | None]:
        """The labels of what associations lead to, with None if one leads out of sight."""
        labels: set[str | None] = set()
        for link in self._of[Association]:
            servers = self._find(Server, link, link.spec.server)
            ports = self._find(Port, link, link.spec.port)
            labels.update([end.label for end in (*servers, *ports) if end] or [None])
        return labels

    def _groups(self, server: Planned[Server]) -> Iterator[Planned[SecurityGroup] | Open]:
        """Each group, or a verdict where it is outside the plan or no group applies."""
        for place in server.spec.interfaces or [Interface()]:
            if not place.port:
                yield from self._groups_at(
                    server, place.network, server.spec.security_groups or None
                )
            for port in self._find(Port, server, place.port):
                if port is None or port.spec.port_security is False:
                    yield Open.YES if port else Open.PERHAPS
                else:
                    yield from self._groups_at(port, port.spec.network, port.spec.security_groups)

    def _groups_at(
        self, holder: Planned[Any], network: str | None, names: Sequence[str] | None
    ) -> Iterator[Planned[SecurityGroup] | Open]:
        if any(x and not x.spec.port_security for x in self._find(Network, holder, network)):
            yield Open.YES
        # With no names, the provider's default group applies.
        for group in [None] if names is None else self._find(SecurityGroup, holder, *names):
            yield group or Open.PERHAPS

    def _admits(self, group: Planned[SecurityGroup]) -> Open:
        verdicts = [self._lets_in(group, rule) for rule in group.spec.rules]
        for each in self._of[GroupRule]:
            holders = self._find(SecurityGroup, each, each.spec.group)
            if group in holders:
                verdicts.append(self._lets_in(each, each.spec.rule))
            elif None in holders and self._later in each.spec.group:
                verdicts.append(min(self._lets_in(each, each.spec.rule), Open.PERHAPS))
        return max(verdicts, default=Open.NO)

    def _lets_in(self, holder: Planned[Any], rule: Rule) -> Open:
        covers = (rule.from_port or 0) <= SSH_PORT <= (rule.to_port or SSH_PORT)
        if rule.direction != "ingress" or not covers:
            return Open.NO
        if rule.protocol == self._later:
            return min(self._from_source(holder, rule), Open.PERHAPS)
        return self._from_source(holder, rule) if rule.protocol in (None, "tcp") else Open.NO

    def _from_source(self, holder: Planned[Any], rule: Rule) -> Open:
        source = self._reach.source
        if rule.group:
            # A machine inside the cloud may be in an outside group, but in none of the stack's.
            is_inside = self._reach.jump_host or self._reach.private_route
            is_outside = rule.group != SELF and None in self._find(
                SecurityGroup, holder, rule.group
            )
            return Open.PERHAPS if is_inside and is_outside else Open.NO
        if rule.ip_version != (source.version if source else 4):
            return Open.NO
        if rule.cidr is None:
            return Open.YES
        if source is None or self._later in rule.cidr:
            return Open.PERHAPS
        admitted = ip_network(rule.cidr, strict=False)
        if source[0] in admitted and source[-1] in admitted:
            return Open.YES
        return Open.PERHAPS if source[0] in admitted or admitted[0] in source else Open.NO
