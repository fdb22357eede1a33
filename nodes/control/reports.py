"""What the API and commands answer."""

from typing_extensions import TypedDict

from nodes.control.models import MadeImage, Sighting
from nodes.models import Node


class ImageReport(TypedDict):
    name: str
    provider: str
    status: str
    node: str
    id: str | None
    created_at: str


class MachineReport(TypedDict):
    name: str
    id: str
    status: str
    address: str
    public_address: str
    flavor: str


class NamedNode(TypedDict):
    name: str
    id: str


def image_report(made: MadeImage) -> ImageReport:
    return {
        "name": made.name,
        "provider": made.provider.name,
        "status": "ready" if made.offered else "unfinished",
        "node": made.node_name,
        "id": made.offered.reference if made.offered else None,
        "created_at": made.created_at.isoformat(),
    }


def machine_report(seen: Sighting) -> MachineReport:
    facts = seen.facts
    return {
        "name": seen.name,
        "id": seen.outside_id,
        "status": "running" if facts.get("running", True) else "stopped",
        "address": facts.get("address", ""),
        "public_address": facts.get("floating_address") or facts.get("public_address", ""),
        "flavor": seen.flavor,
    }


def named(nodes: list[Node]) -> list[NamedNode]:
    return [{"name": node.name, "id": str(node.id)} for node in nodes]
