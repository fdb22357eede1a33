"""What the API and commands answer."""

from typing import Any

from nodes.control.models import MadeImage, Sighting
from nodes.models import Node


def image_report(made: MadeImage) -> dict[str, Any]:
    return {
        "name": made.name,
        "provider": made.provider.name,
        "status": "ready" if made.offered else "unfinished",
        "node": made.node_name,
        "id": made.offered.reference if made.offered else None,
        "created_at": made.created_at.isoformat(),
    }


def machine_report(seen: Sighting) -> dict[str, Any]:
    facts = seen.facts
    return {
        "name": seen.name,
        "id": seen.outside_id,
        "status": "running" if facts.get("running", True) else "stopped",
        "address": facts.get("address", ""),
        "public_address": facts.get("floating_address") or facts.get("public_address", ""),
        "flavor": seen.flavor,
    }


def named(nodes: list[Node]) -> list[dict[str, str]]:
    return [{"name": node.name, "id": str(node.id)} for node in nodes]
