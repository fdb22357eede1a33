"""Nodes, groups and settings as the API and the commands tell them."""

from collections.abc import Sequence
from typing import Any, cast

from django.db.models import Count
from typing_extensions import TypedDict

from nodes.groups import attachments, layers, marks, references, search
from nodes.groups.models import Attachment, Group
from nodes.groups.nesting import Nesting
from nodes.models import Node
from project.networks.models import Network

_FIELDS = ("name", "status", "address", "public_address", "image", "flavor", "user")


class NodeSummary(TypedDict):
    id: str
    name: str
    status: str
    address: str
    public_address: str
    image: str
    flavor: str
    user: str
    reachable: bool | None
    provider: str
    stack: str | None
    groups: list[str]


class AttachmentReport(TypedDict):
    name: str
    kind: str
    size: int


class NodeDetail(NodeSummary):
    all_groups: list[str]
    settings: list[dict[str, Any]]
    attachments: list[AttachmentReport]


class GroupReport(TypedDict):
    name: str
    nodes: int
    holds: list[str]
    held_by: list[str]


class LayerReport(TypedDict):
    settings: Any
    version: int


def nodes(network: Network, filters: search.Filters, chosen: Sequence[str]) -> list[NodeSummary]:
    ids = list(filters.ids(network))
    if chosen:
        passing = set(ids)
        ids = [each.id for each in references.match(network, chosen) if each.id in passing]
    return summaries(network, ids)


def summaries(network: Network, ids: Sequence[Any]) -> list[NodeSummary]:
    stacks = search.stack_names(network)
    return [_summary(each, stacks) for each in search.rows(network, ids)]


def _summary(node: Any, stacks: dict[str, str]) -> NodeSummary:
    summary = {
        "id": str(node.id),
        **{name: getattr(node, name) for name in _FIELDS},
        "reachable": search.is_reachable(node),
        "provider": node.provider.name,
        "stack": stacks.get(node.owner),
        "groups": node.group_names,
    }
    return cast(NodeSummary, summary)


def node(node: Node) -> NodeDetail:
    network, settings = node.network, layers.settings_of([node])[node.id].settings
    return {
        **summaries(network, [node.id])[0],
        "all_groups": [group.name for group in layers.groups_of([node])[node.id]],
        "settings": [
            {"name": each.name, "value": each.value, "layer": each.layer, "unset": each.is_unset}
            for each in settings
        ],
        "attachments": attached(network, node),
    }


def attached(network: Network, node: Node | None) -> list[AttachmentReport]:
    return list(map(attachment, attachments.listed(network, node)))


def attachment(each: Attachment) -> AttachmentReport:
    return {"name": each.name, "kind": "key" if each.key_pair_id else "file", "size": each.size}


def groups(network: Network) -> list[GroupReport]:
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


def group(group: Group) -> GroupReport:
    return next(each for each in groups(group.network) if each["name"] == group.name)


def layer(owner: layers.Owner) -> LayerReport:
    stored = layers.layer_of(owner)
    return {"settings": marks.hidden(stored.tree), "version": stored.version}
