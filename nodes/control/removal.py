"""What goes with a node that belongs to no stack, and what stays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from nodes.assets.lifecycle import Lifecycle
from nodes.control import rules
from nodes.drivers.kinds import KINDS, Server
from nodes.models import OWN, Asset, Node
from project.errors import Refused

LINKS = [kind for kind, spec in KINDS.items() if spec.is_link]


@dataclass
class Removal:
    node: Node
    server: Asset
    links: list[Asset] = field(default_factory=list)
    """Such as attachments. They go first, and their other ends stay."""
    parts: list[Asset] = field(default_factory=list)
    kept: list[Asset] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        if rules.is_imported(self.node):
            return [
                "Stackyard forgets it, with its login and settings. The machine is not touched."
            ]
        lines = [f"The server {self.server.outside_id} is destroyed, with its boot disk."]
        if rules.is_existing(self.node):
            lines = ["Its lease ends. The machine is not wiped, and waits for an admin's release."]
        elif rules.is_taken_in(self.node):
            lines.append("So is any volume that the provider is set to delete with it.")
        elif self.server.spec.takes_data_with_it:
            lines.append("So are the further disks that were made for it.")
        lines += [f"The {part} is destroyed." for part in self.parts]
        lines += [f"The {link} is undone. What it joins to the node stays." for link in self.links]
        return lines + [
            f"The {each} stays, among the provider's retained things." for each in self.kept
        ]

    def as_json(self) -> dict[str, Any]:
        return {"node": self.node.name, "id": str(self.node.id), "effects": self.lines}

    async def carry_out(self, lifecycle: Lifecycle) -> None:
        for link in self.links:
            await lifecycle.remove(link)
        for each in self.kept:
            lifecycle.release(each)
        await lifecycle.remove(self.server)
        for part in self.parts:
            lifecycle.release(part)  # The node's row has gone, so a failure must leave it in sight.
        for part in self.parts:
            await lifecycle.remove(part)


def removal_of(node: Node) -> Removal:
    return removals_of([node])[0]


def removals_of(nodes: Sequence[Node]) -> list[Removal]:
    """Raises Refused for a node that must stay."""
    rules.refuse_held(*nodes)
    assets = Asset.objects.filter(provider__in={node.provider_id for node in nodes})
    own = Q(owner__in=[node.owner for node in nodes if node.owner])
    # The links of another lone node lead to that one.
    links = _by_end(assets.filter(own | ~Q(owner__startswith=OWN), kind__in=LINKS), nodes)
    parts = defaultdict(list)
    for each in assets.filter(own).exclude(kind__in=[Server.kind, *LINKS]).order_by("-created_at"):
        parts[each.owner].append(each)
    return [_removal(node, links[node.id], parts[node.owner]) for node in nodes]


def _by_end(links: QuerySet[Asset], nodes: Sequence[Node]) -> dict[UUID, list[Asset]]:
    """By the id of the node that each uses. Only its spec tells, and that is encrypted."""
    ends = {(node.provider_id, node.asset.outside_id): node.id for node in nodes if node.asset}
    pairs = [
        (ends[provider, end], key)
        for key, provider, kind, wanted in links.values_list("id", "provider", "kind", "wanted")
        for end in KINDS[kind].model_validate(wanted).uses()
        if (provider, end) in ends
    ]
    whole, found = links.in_bulk([key for _, key in pairs]), defaultdict(list)
    for node_id, key in pairs:
        if key in whole:
            found[node_id].append(whole[key])
    return found


def _removal(node: Node, links: list[Asset], parts: list[Asset]) -> Removal:
    if node.asset is None:
        raise Refused(f"{node} has no record at its provider.")
    for link in links:
        if link.owner not in ("", node.owner):
            raise Refused(f"A stack's {link} uses {node}. Take that out of the stack first.")
    removal = Removal(node, node.asset, links)
    for each in parts:
        (removal.kept if each.spec.holds_data else removal.parts).append(each)
    return removal
