"""Adds the dependencies that templates leave unsaid, such as an address's on a router."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter

from nodes.drivers import kinds
from stacks.language.composites import DEPLOYMENT_GROUPS
from stacks.language.scope import Definition
from stacks.resources import TYPES

_WAY_OUT = (kinds.RouterInterface, kinds.RouterGateway, kinds.GatewayAttachment)
# User data runs at once, so all that lets it reach anything must be there first.
_FOR_SERVERS = (kinds.Subnet, *_WAY_OUT, kinds.Route, kinds.RouteTableAssociation, kinds.GroupRule)
# A template may give these by name, with no reference.
_BY_NAME = (kinds.Network, kinds.SecurityGroup, kinds.KeyPair, kinds.Flavor)

AFTER: Mapping[type[kinds.Spec], tuple[type[kinds.Spec], ...]] = {
    kinds.Subnet: (kinds.Network,),
    kinds.Port: (kinds.Network, kinds.Subnet, kinds.SecurityGroup),
    kinds.Route: (kinds.GatewayAttachment,),
    kinds.NatGateway: (kinds.GatewayAttachment,),
    kinds.PublicAddress: _WAY_OUT,
    kinds.Association: _WAY_OUT,
    kinds.Server: (*_BY_NAME, *_FOR_SERVERS, kinds.Policy),
}
"""A resource of each kind waits for every one of these kinds in its template. A group or a nested
stack waits as a server does."""
WAYS_IN = (*_FOR_SERVERS[1:], kinds.PublicAddress, kinds.Association)
"""What signs in to a server waits for these."""


def needs_of(definitions: Mapping[str, Definition]) -> dict[str, set[str]]:
    """By name. A dependency that the template's own would contradict is left out."""
    needs = {name: set(each.needs) for name, each in definitions.items()}
    by_kind, composites, visitors = defaultdict(list), [], []
    for name, definition in definitions.items():
        declared = TYPES.get(definition.type)
        if definition.type in DEPLOYMENT_GROUPS or (declared and declared.needs_ssh):
            visitors.append(name)
        elif definition.composite:
            composites.append(name)
        elif declared and declared.kind:
            by_kind[declared.kind].append(name)
    waits = [
        (by_kind[kind] + (composites if kind is kinds.Server else []), earlier_kinds)
        for kind, earlier_kinds in AFTER.items()
    ]
    for followers, earlier_kinds in (*waits, (visitors, WAYS_IN)):
        for name in [name for each in earlier_kinds for name in by_kind[each]] if followers else ():
            before = reachable({name}, needs)
            for follower in followers:
                if follower not in before:
                    needs[follower].add(name)
    return needs


def in_order(definitions: Mapping[str, Definition]) -> Iterable[Definition]:
    needs = needs_of(definitions)
    if all(len(needs[name]) == len(each.needs) for name, each in definitions.items()):
        return definitions.values()
    ordered = TopologicalSorter({name: sorted(each) for name, each in needs.items()}).static_order()
    return map(definitions.__getitem__, ordered)


def reachable(start: set[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    found, left = set(start), list(start)
    while left:
        new = set(edges.get(left.pop(), ())) - found
        found |= new
        left += new
    return found
