"""Merges settings: the network's, the provider's, those of the groups in order, and the node's."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias
from uuid import UUID

from django.db.models import Q

from nodes.groups import marks
from nodes.groups.marks import Path, Tree
from nodes.groups.models import Group, Layer, Membership
from nodes.groups.nesting import Nesting
from nodes.models import Node, Provider
from project.networks.models import Network

Owner: TypeAlias = Network | Provider | Group | Node


class Setting(NamedTuple):
    name: str
    value: Any
    """With its secrets masked."""
    owner: Owner
    is_unset: bool

    @property
    def layer(self) -> str:
        return title_of(self.owner)


@dataclass
class Merged:
    """Maps merge key by key. Anything else, a list too, replaces what was there."""

    layers: Sequence[tuple[Owner, Tree]] = ()

    def __repr__(self) -> str:
        return f"<Merged: {len(self.layers)} layers>"

    @cached_property
    def tree(self) -> Tree:
        merged: Tree = {}
        for _, tree in self.layers:
            merged = _merge(merged, tree)
        return merged

    @cached_property
    def values(self) -> dict[str, Any]:
        """Secrets are in clear. One that is `unset` is left out."""
        values: dict[str, Any] = marks.revealed(_without(marks.is_unset, self.tree))
        return values

    @property
    def open_values(self) -> dict[str, Any]:
        """Without the secrets, and without the lists that hold one."""
        tree = _without(lambda value: any(marks.secrets_in(value)), self.tree)
        values: dict[str, Any] = marks.revealed(tree)
        return values

    @property
    def secrets(self) -> list[str]:
        """The texts to mask, those that a later layer overrides too."""
        found = (value for _, tree in self.layers for _, value in marks.secrets_in(tree))
        return sorted(set(filter(None, found)))

    @property
    def unset(self) -> list[str]:
        """The secrets that an import named, and that nobody has given a value."""
        return [marks.dotted(path) for path, value in marks.secrets_in(self.tree) if value is None]

    @property
    def settings(self) -> list[Setting]:
        owners = {path: owner for owner, tree in self.layers for path, _ in leaves(tree)}
        return [
            Setting(marks.dotted(path), marks.masked(value), owners[path], marks.is_unset(value))
            for path, value in leaves(self.tree)
        ]


def kind_of(owner: Owner) -> str:
    return str(owner._meta.model_name)


def title_of(owner: Owner) -> str:
    return f"{kind_of(owner)} {owner}"


def layers_of(network: Network, owners: Iterable[Owner]) -> dict[Owner, Layer]:
    """Where none is stored, an empty one."""
    keys = {owner: None if isinstance(owner, Network) else owner.pk for owner in owners}
    wanted = Q(provider=None, group=None, node=None, network=network)
    for kind in ("provider", "group", "node"):
        wanted |= Q((f"{kind}__in", [key for each, key in keys.items() if kind_of(each) == kind]))
    stored = {_owner_id(each): each for each in Layer.objects.filter(wanted)}
    return {
        owner: stored.get(key) or Layer(**{"network": network, kind_of(owner): owner})
        for owner, key in keys.items()
    }


def layer_of(owner: Owner) -> Layer:
    return layers_of(owner if isinstance(owner, Network) else owner.network, [owner])[owner]


def _owner_id(layer: Layer) -> object:
    return layer.node_id or layer.group_id or layer.provider_id


def trees_of(layers: Iterable[Layer]) -> dict[object, Tree]:
    """By their owners' ids, of which only a group's is a number. The network's is under None."""
    return {_owner_id(each): each.tree for each in layers}


def of_network(network: Network) -> Merged:
    return Merged([(network, layer_of(network).tree)])


def groups_of(nodes: Iterable[Node]) -> dict[UUID, list[Group]]:
    """In order, holders before what they hold. The nodes are of one network."""
    if not (nodes := list(nodes)):
        return {}
    nesting, names = Nesting(nodes[0].network_id), own_groups(nodes)
    return {node.id: nesting.around(names[node.id]) for node in nodes}


def own_groups(nodes: Iterable[Node]) -> dict[UUID, list[str]]:
    """The names of the groups that each node was put in, in order."""
    names = defaultdict(list)
    memberships = Membership.objects.filter(node__in=[node.id for node in nodes])
    for node_id, name in memberships.values_list("node", "group__name"):
        names[node_id].append(name)
    return names


def settings_of(nodes: Iterable[Node]) -> dict[UUID, Merged]:
    """The nodes are of one network."""
    if not (nodes := list(nodes)):
        return {}
    network, groups = nodes[0].network, groups_of(nodes)
    providers = network.providers.only("name", "network").in_bulk()
    trees = trees_of(network.layers.filter(Q(node=None) | Q(node__in=groups)))

    def merged(node: Node) -> Merged:
        owners: list[Owner] = [providers[node.provider_id], *groups[node.id], node]
        above = [(owner, trees[owner.pk]) for owner in owners if owner.pk in trees]
        return Merged([(network, trees.get(None, {})), *above])

    return {node.id: merged(node) for node in nodes}


def leaves(tree: Tree, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    for key, value in sorted(tree.items()):
        if value and marks.is_map(value):
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def _merge(under: Any, over: Any) -> Any:
    if not (marks.is_map(under) and marks.is_map(over)):
        return over
    return under | {key: _merge(under.get(key), value) for key, value in over.items()}


def _without(is_unwanted: Callable[[Any], bool], tree: Tree) -> Tree:
    return {
        key: _without(is_unwanted, value) if marks.is_map(value) else value
        for key, value in tree.items()
        if marks.is_map(value) or not is_unwanted(value)
    }
