"""What goes with a node that belongs to no stack, and what stays."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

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
        if rules.is_existing(self.node):
            return [
                "Stackyard forgets it, with its login and settings. The machine is not touched."
            ]
        lines = [f"The server {self.server.outside_id} is destroyed, with its boot disk."]
        if rules.is_taken_in(self.node):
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
    """Raises Refused for a node that must stay."""
    rules.refuse_held(node)
    if node.asset is None:
        raise Refused(f"{node} has no record at its provider.")
    removal, assets = Removal(node, node.asset), node.provider.assets.exclude(kind=Server.kind)
    # Each link must be read to know its ends, and those of another lone node lead to that one.
    for link in assets.filter(Q(owner=node.owner) | ~Q(owner__startswith=OWN), kind__in=LINKS):
        if node.asset.outside_id in link.spec.uses():
            if link.owner not in ("", node.owner):
                raise Refused(f"A stack's {link} uses {node}. Take that out of the stack first.")
            removal.links.append(link)
    if node.owner:
        for each in assets.filter(owner=node.owner).exclude(kind__in=LINKS).order_by("-created_at"):
            (removal.kept if each.spec.holds_data else removal.parts).append(each)
    return removal
