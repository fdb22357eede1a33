"""What a person can do to groups and settings. Pages, the API and commands all call these."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db.models import Max

from nodes.actions import provider_named
from nodes.groups import references
from nodes.groups.editing import Edits
from nodes.groups.layers import Owner
from nodes.groups.marks import Tree
from nodes.groups.models import Group, Membership
from nodes.groups.nesting import Nesting
from nodes.models import Node
from project.db import writing
from project.documents.diagnostics import did_you_mean
from project.errors import Conflict, Refused
from project.networks.access import Access
from project.networks.models import Network, Role

NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)


def check_name(name: str, noun: str) -> None:
    if not NAME.fullmatch(name):
        raise Refused(
            f'"{name[:100]}" cannot name a {noun}. Use up to 100 letters, digits, dots, hyphens '
            "and underscores, and start with no dot or hyphen."
        )


def check_names(names: Iterable[str]) -> None:
    for name in names:
        if name == references.ALL:
            raise Refused('"all" means every node, so no group can have that name.')
        check_name(name, "group")


def group_named(network: Network, name: str) -> Group:
    check_names([name])
    if found := network.node_groups.filter(name=name).first():
        return found
    hint = did_you_mean(name, network.node_groups.values_list("name", flat=True))
    raise Refused(f'There is no group "{name}".{hint}')


def owner_named(
    network: Network, provider: str | None, group: str | None, node: str | None
) -> Owner:
    """Whose layer is meant. An empty name is an error, lest it pass for the network."""
    if (provider, group, node).count(None) < 2:
        raise Refused("Name one layer: a provider, a group or a node.")
    if provider is not None:
        return provider_named(network, provider)
    if group is not None:
        return group_named(network, group)
    return network if node is None else references.resolve_one(network, node)


def ensure(network_id: int, names: Sequence[str]) -> list[Group]:
    """These groups in order, each once, made as needed."""
    check_names(names)
    made = [Group(network_id=network_id, name=name) for name in names]
    Group.objects.bulk_create(made, ignore_conflicts=True)
    found = {each.name: each for each in Group.objects.filter(network=network_id, name__in=names)}
    return [found[name] for name in dict.fromkeys(names)]


def join(node: Node, group_names: Sequence[str]) -> None:
    """Adds to the end of the node's groups. It is safe to repeat, and checks no role."""
    join_each(node.network_id, {node.id: group_names})


def join_each(network_id: int, names_by_node: Mapping[UUID, Sequence[str]]) -> None:
    wanted = dict.fromkeys(name for names in names_by_node.values() for name in names)
    groups = {each.name: each.id for each in ensure(network_id, list(wanted))}
    held = Membership.objects.filter(node__in=list(names_by_node))
    start = (held.aggregate(last=Max("position"))["last"] or 0) + 1
    rows = (
        Membership(node_id=node_id, group_id=groups[name], position=position)
        for node_id, names in names_by_node.items()
        for position, name in enumerate(dict.fromkeys(names), start)
    )
    Membership.objects.bulk_create(rows, ignore_conflicts=True)


@contextmanager
def changing(access: Access, role: Role = Role.OPERATOR) -> Iterator[None]:
    """All or nothing, and one at a time in a network: two changes could close a circle."""
    access.require(role)
    with writing():
        Network.objects.select_for_update(no_key=True).get(id=access.network.id)
        yield


def add(access: Access, name: str, nodes: Sequence[str] = (), holds: Sequence[str] = ()) -> Group:
    """Makes the group if need be, and puts nodes and other groups in it."""
    with changing(access):
        found = references.match(access.network, nodes) if nodes else []
        [group] = ensure(access.network.id, [name])
        join_each(access.network.id, {each.id: [name] for each in found})
        group.holds.add(*(group_named(access.network, each) for each in holds))
        Nesting(access.network.id)
        access.audit("group.add", name, ", ".join([*nodes, *holds]))
    return group


def take_out(
    access: Access, group: Group, nodes: Sequence[str] = (), holds: Sequence[str] = ()
) -> None:
    with changing(access):
        if not (nodes or holds):
            raise Refused("Name the nodes or groups to take out.")
        ids = [each.id for each in references.match(access.network, nodes)] if nodes else []
        if ids and not group.memberships.filter(node__in=ids).delete()[0]:
            raise Refused(f"No such node was put in {group} itself.")
        for name in holds:
            if not (held := group.holds.filter(name=name).first()):
                raise Refused(f'{group} does not hold a group "{name}".')
            group.holds.remove(held)
        access.audit("group.take_out", group.name, ", ".join([*nodes, *holds]))


def delete(access: Access, group: Group) -> None:
    """With its settings. Its nodes stay."""
    with changing(access):
        access.audit("group.delete", group.name)
        group.delete()


def set_groups(access: Access, node: Node, names: Sequence[str]) -> None:
    set_groups_of_each(access, {node: names})


def set_groups_of_each(access: Access, wanted: Mapping[Node, Sequence[str]]) -> None:
    with changing(access):
        Membership.objects.filter(node__in=list(wanted)).delete()
        join_each(access.network.id, {node.id: names for node, names in wanted.items()})
        records = [(node.name[:255], ", ".join(names)) for node, names in wanted.items()]
        access.audit_each("node.groups", records)


def set_settings(access: Access, owner: Owner, tree: Tree, version: int | None = None) -> list[str]:
    """As `Edits.replace`. `version` is that of the layer which the person saw."""
    with changing(access):
        edits = Edits(access, [owner])
        if version not in (None, edits.layers[owner].version):
            raise Conflict("Somebody has changed these settings since. Load them again.")
        changes = edits.replace(owner, tree)
        edits.store()
    return changes
