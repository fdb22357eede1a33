"""A topology with its types applied and its names resolved. It does not depend on the inputs."""

from dataclasses import dataclass, field
from typing import Final, NamedTuple

from project.documents.document import Place
from stacks.language.parameters import Parameter
from stacks.language.tosca.definitions.rules import Rule
from stacks.language.tosca.definitions.types import Fields, Type
from stacks.language.tosca.written import Written

COMPUTE: Final = "tosca.nodes.Compute"
VOLUME: Final = "tosca.nodes.Storage.BlockStorage"
NETWORK: Final = "tosca.nodes.network.Network"
PORT: Final = "tosca.nodes.network.Port"
FLOATING_IP: Final = "tosca.nodes.network.FloatingIP"
ENDPOINT: Final = "tosca.capabilities.Endpoint"
HOSTED_ON: Final = "tosca.relationships.HostedOn"


class Artifact(NamedTuple):
    name: str
    file: Written
    type: Type
    deploy_path: Written | None


@dataclass(slots=True)
class Operation:
    place: Place
    file: Written | None = None
    inputs: Fields = field(default_factory=dict)
    outputs: Fields = field(default_factory=dict)
    """For each, the attribute that takes it."""
    host: str = ""
    """SOURCE or TARGET, if a relationship's operation says where it runs."""


@dataclass(slots=True, eq=False)
class Entity:
    """A node, a capability, a relationship or a policy."""

    name: str
    place: Place
    type: Type
    properties: Fields = field(default_factory=dict)
    """With the defaults."""
    given: Fields = field(default_factory=dict)
    """The properties that the template itself sets."""
    attributes: Fields = field(default_factory=dict)
    operations: dict[str, Operation] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Node(Entity):
    capabilities: dict[str, Entity] = field(default_factory=dict)
    artifacts: dict[str, Artifact] = field(default_factory=dict)
    links: list["Link"] = field(default_factory=list)
    incoming: list["Link"] = field(default_factory=list)
    hosts: list["Node"] = field(default_factory=list)
    """The Computes at the end of its HostedOn chains. A Compute's is itself."""
    unresolved: bool = False
    """A requirement of it, or of what it is hosted on, has been reported."""
    substitute: "Topology | None" = None

    def targets(self, type_name: str) -> list["Node"]:
        found = (link.target for link in self.links if link.target.type.is_a(type_name))
        return list(dict.fromkeys(found))


@dataclass(slots=True, eq=False)
class Link:
    """A requirement with the node that fulfils it."""

    name: str
    source: Node
    target: Node
    capability: Entity | None
    relationship: Entity


class Policy(NamedTuple):
    entity: Entity
    targets: list[Node]
    fields: Fields


class Input(NamedTuple):
    parameter: Parameter
    rule: Rule
    optional: bool
    """It has no default and needs no value. Empty text then stands for none."""


@dataclass(slots=True, eq=False)
class Topology:
    place: Place
    description: str = ""
    inputs: dict[str, Input] = field(default_factory=dict)
    nodes: dict[str, Node] = field(default_factory=dict)
    order: list[Node] = field(default_factory=list)
    """Each node after all that it requires."""
    policies: list[Policy] = field(default_factory=list)
    outputs: dict[str, Fields] = field(default_factory=dict)
    mappings: dict[str, dict[str, str]] = field(default_factory=dict)
    """As a substitute: the input for each of `properties`, the output for each of `attributes`."""
