"""Nodes, groups and settings as the API and the commands tell them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count

from nodes.groups import attachments, layers, marks, references, search
from nodes.groups.models import Group
from nodes.groups.nesting import Nesting
from nodes.models import Node
from project.networks.models import Network

_FIELDS = ("name", "status", "address", "public_address", "image", "flavor", "user")


def nodes(network: Network, filters: search.Filters, chosen: Sequence[str]) -> list[dict[str, Any]]:
    ids = list(filters.ids(network))
    if chosen:
        passing = set(ids)
        ids = [each.id for each in references.match(network, chosen) if each.id in passing]
    stacks = search.stack_names(network)
    return [_summary(each, stacks) for each in search.rows(network, ids)]


def _summary(node: Any, stacks: dict[str, str]) -> dict[str, Any]:
    return {
        "id": str(node.id),
        **{name: getattr(node, name) for name in _FIELDS},
        "reachable": search.is_reachable(node),
        "provider": node.provider.name,
        "stack": stacks.get(node.owner),
        "groups": node.group_names,
    }


def node(node: Node) -> dict[str, Any]:
    network, settings = node.network, layers.settings_of([node])[node.id].settings
    return _summary(search.rows(network, [node.id])[0], search.stack_names(network)) | {
        "all_groups": [group.name for group in layers.groups_of([node])[node.id]],
        "settings": [
            {"name": each.name, "value": each.value, "layer": each.layer, "unset": each.is_unset}
            for each in settings
        ],
        "attachments": attached(network, node),
    }


def attached(network: Network, node: Node | None) -> list[dict[str, Any]]:
    return [
        {"name": each.name, "kind": "key" if each.key_pair_id else "file", "size": each.size}
        for each in attachments.listed(network, node)
    ]


def groups(network: Network) -> list[dict[str, Any]]:
    nesting = Nesting(network.id)
    sizes = network.node_groups.annotate(size=Count("memberships")).order_by("name")
    return [
        {
            "name": name,
            "nodes": size,
            "holds": nesting.holds[name],
            "held_by": nesting.held_by[name],
        }
        for name, size in sizes.values_list("name", "size")
    ]


def group(group: Group) -> dict[str, Any]:
    return next(each for each in groups(group.network) if each["name"] == group.name)


def layer(owner: layers.Owner) -> dict[str, Any]:
    stored = layers.layer_of(owner)
    return {"settings": marks.hidden(stored.tree), "version": stored.version}
