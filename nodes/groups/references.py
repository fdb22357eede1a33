"""Says which nodes some references mean."""

from collections.abc import Sequence

from nodes.models import Node
from project.errors import Refused
from project.networks.models import Network


def resolve(network: Network, references: Sequence[str]) -> list[Node]:
    """Each node once, in the order named, with `asset` and `provider` loaded. Raises Refused."""
    nodes = list(network.nodes.select_related("asset", "provider"))
    found: dict[object, Node] = {}
    for reference in references:
        meant = [node for node in nodes if reference in ("all", node.name)]
        if not meant:
            raise Refused(f'"{reference}" matches no node.')
        found |= {node.id: node for node in meant}
    return list(found.values())
