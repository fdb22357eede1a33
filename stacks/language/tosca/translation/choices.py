"""Parameters that a TOSCA stack has beside its inputs, for what TOSCA leaves to the provider."""

from collections.abc import Iterator
from typing import Final

from project.documents.document import Place
from stacks.language import limits
from stacks.language.parameters import Parameter
from stacks.language.schema import Offer
from stacks.language.tosca.topology.model import COMPUTE, Node, Topology

_ABOUT: Final[dict[Offer, tuple[str, str]]] = {
    "flavor": ("Flavor of {}", 'Empty for the smallest that fits its "host".'),
    "image": ("Image of {}", 'Empty for the one that matches its "os".'),
    "key": ("Key pair", "For signing in to the nodes yourself."),
    "external": ("External network", "For public addresses. Empty for the provider's only one."),
}


class Choices:
    def __init__(self, topology: Topology) -> None:
        self.parameters: dict[str, Parameter] = {}
        self.names: dict[tuple[str, str], str] = {}
        """By a node's name, which is empty for the whole stack, and what is chosen."""
        self._inputs = topology.inputs
        for count, (path, node) in enumerate(_nodes(topology, "")):
            limits.check_resources(count, node.place)
            if node.type.is_a(COMPUTE):
                self._add(f"{path}_flavor", path, "flavor", node.place)
                self._add(f"{path}_image", path, "image", node.place)
                if "key_name" not in self._inputs:
                    self._add("key_name", "", "key", topology.place)
            for capability in node.capabilities.values():
                network = capability.properties.get("network_name")
                if network and network.value != "PRIVATE":
                    self._add("public_network", "", "external", capability.place)

    def _add(self, name: str, path: str, what: Offer, place: Place) -> None:
        if (path, what) in self.names:
            return
        while name in self._inputs or name in self.parameters:
            name += "_choice"
        label, description = _ABOUT[what]
        self.names[path, what] = name
        self.parameters[name] = Parameter(
            name, place, "string", str, label.format(path), description, default="", names=what
        )


def _nodes(topology: Topology, prefix: str) -> Iterator[tuple[str, Node]]:
    for name, node in topology.nodes.items():
        yield prefix + name, node
        if node.substitute:
            yield from _nodes(node.substitute, f"{prefix}{name}_")
