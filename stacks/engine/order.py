"""Adds the dependencies that templates leave unsaid, such as an address's on a router."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter

from nodes.drivers import kinds
from stacks.language.composites import DEPLOYMENT_GROUPS
from stacks.language.scope import Definition
from stacks.models import Resource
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
MOST_DIRECT = 20
"""More than so many of a kind are waited for through a gate: a step that does nothing and needs
them all. A thousand servers and a thousand groups would otherwise have a million dependencies."""


def needs_of(definitions: Mapping[str, Definition]) -> dict[str, set[str]]:
    """By path, with the gates. A dependency that the template's own contradict is left out."""
    needs = {
        each.path: {definitions[name].path for name in each.needs} for each in definitions.values()
    }
    by_kind, composites, visitors = defaultdict(list), [], []
    for definition in definitions.values():
        declared = TYPES.get(definition.type)
        if definition.type in DEPLOYMENT_GROUPS or (declared and declared.needs_ssh):
            visitors.append(definition.path)
        elif definition.composite:
            composites.append(definition.path)
        elif declared and declared.kind:
            by_kind[declared.kind].append(definition.path)
    waits = [
        (by_kind[kind] + (composites if kind is kinds.Server else []), earlier_kinds)
        for kind, earlier_kinds in AFTER.items()
    ]
    for followers, earlier_kinds in (*waits, (visitors, WAYS_IN)):
        for kind in earlier_kinds if followers else ():
            _wait(followers, by_kind[kind], kind, needs)
    return needs


def _wait(
    followers: list[str], awaited: list[str], kind: type[kinds.Spec], needs: dict[str, set[str]]
) -> None:
    if len(awaited) > MOST_DIRECT:
        needs[gate := _gate(awaited[0], kind)] = set(awaited)
        followers = _add_need(followers, gate, needs)
    for path in awaited if followers else ():
        _add_need(followers, path, needs)


def _add_need(followers: list[str], need: str, needs: dict[str, set[str]]) -> list[str]:
    """Returns those that cannot wait for it, since it waits for them."""
    before = reachable({need}, needs)
    for follower in followers:
        if follower not in before:
            needs[follower].add(need)
    return [follower for follower in followers if follower in before]


def _gate(sibling: str, kind: type[kinds.Spec]) -> str:
    """No resource has this path, as a percent sign in a name is escaped."""
    return f"{sibling[: sibling.rfind('/') + 1]}%{kind.kind}"


def gates_among(resources: Iterable[Resource]) -> dict[str, set[str]]:
    """What each gate that a stored version may name stands for."""
    gates = defaultdict(set)
    for resource in resources:
        if (declared := TYPES.get(resource.type)) and declared.kind:
            gates[_gate(resource.path, declared.kind)].add(resource.path)
    return gates


def in_order(definitions: Mapping[str, Definition]) -> Iterable[Definition]:
    needs, by_path = needs_of(definitions), {each.path: each for each in definitions.values()}
    if all(len(needs[path]) == len(each.needs) for path, each in by_path.items()):
        return definitions.values()
    ordered = TopologicalSorter({path: sorted(each) for path, each in needs.items()}).static_order()
    return (by_path[path] for path in ordered if path in by_path)


def reachable(start: set[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    found, left = set(start), list(start)
    while left:
        new = set(edges.get(left.pop(), ())) - found
        found |= new
        left += new
    return found
