"""What the parts of a translation share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from project.documents.diagnostics import Diagnostic, Findings
from stacks.language import limits
from stacks.language.context import Catalogue
from stacks.language.tosca.topology.model import Entity, Node, Topology
from stacks.language.tosca.topology.service import Service
from stacks.language.tosca.translation.choices import Choices
from stacks.language.tosca.translation.sheet import Call, Resource, Sheet
from stacks.language.tosca.written import Shapes, Written
from stacks.language.values import Value


@dataclass(slots=True)
class Whole:
    """One translation, with all of its nested templates."""

    service: Service
    shapes: Shapes
    choices: Choices
    chosen: Mapping[str, Value]
    catalogue: Catalogue | None
    picks: dict[str, str] = field(default_factory=dict)
    best: dict[str, Any] = field(default_factory=dict)
    """The answer to each demand so far, since many nodes ask for the same."""
    nested: dict[str, Sheet] = field(default_factory=dict)
    obstacles: list[Diagnostic] = field(default_factory=list)
    """What keeps a translation from being deployed here, though it lacks nothing."""
    gaps: Findings = field(default_factory=Findings)
    """Where it is inexact because an input has no value."""
    can_run: bool = True
    resources: int = 0

    def nest(self, name: str, sheet: Sheet) -> str:
        """The name of its file."""
        stem = "".join(each if each.isalnum() or each in "-." else "_" for each in name)
        while f"{stem}_res.yaml" in self.nested:
            stem += "_"
        self.nested[f"{stem}_res.yaml"] = sheet
        return f"{stem}_res.yaml"


@dataclass(slots=True)
class Draft:
    """The translation of one topology."""

    whole: Whole
    topology: Topology
    inputs: Mapping[str, Value]
    sheet: Sheet
    prefix: str = ""
    """The names of the nodes that it substitutes for, from the top."""
    lacking: Mapping[str, str] = field(default_factory=dict)
    """For each input that is UNKNOWN only for want of a value, the stack's input that wants it."""
    copies: dict[Node, list[str]] = field(default_factory=dict)
    """The resources that are the node itself: one for each instance."""
    scalable: set[Node] = field(default_factory=set)
    """Computes whose count may change, though it may be one now."""
    public: dict[str, str] = field(default_factory=dict)
    """The public address of each server that has one."""
    for_endpoints: dict[str, str] = field(default_factory=dict)
    """The public address that its endpoints bring, beside which it may have a FloatingIP."""
    public_endpoints: set[Entity] = field(default_factory=set)
    existing: dict[Node, Any] = field(default_factory=dict)
    """The ids of networks and volumes that are not made."""
    attachments: dict[Node, list[str]] = field(default_factory=dict)
    subnets: dict[Node, str] = field(default_factory=dict)
    ways_out: dict[Node, str] = field(default_factory=dict)
    _taken: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._taken = dict.fromkeys(self.topology.nodes, 1)

    @property
    def shapes(self) -> Shapes:
        return self.whole.shapes

    @property
    def nodes(self) -> list[Node]:
        """By name, so that their order in the file never decides who gets a name that two want."""
        return sorted(self.topology.nodes.values(), key=lambda node: node.name)

    def fresh(self, name: str) -> str:
        """A name that no node and no other resource has."""
        name = wanted = name.replace("/", "_")
        while name in self._taken:
            self._taken[wanted] += 1
            name = f"{wanted}_{self._taken[wanted]}"
        self._taken[name] = 1
        return name

    def name_copies(self, node: Node, count: int) -> list[str]:
        """The first keeps the node's name, so that a higher count leaves it alone."""
        limits.check_resources(self.whole.resources + count, node.place)
        first = self.fresh(node.name) if "/" in node.name else node.name
        names = [self.fresh(f"{first}_{index}") if index else first for index in range(count)]
        self.copies[node] = names
        return names

    def add(self, name: str, type_name: Any, owner: Entity, properties: dict[str, Any]) -> Resource:
        self.whole.resources += 1
        limits.check_resources(self.whole.resources, owner.place)
        self.sheet.resources[name] = Resource(name, type_name, owner.place, owner, properties)
        return self.sheet.resources[name]

    def reference(self, node: Node, index: int = 0) -> Any:
        names = self.copies.get(node)
        return Call(get_resource=names[index % len(names)]) if names else self.existing.get(node)

    def choice(self, node: Node | None, what: str) -> tuple[str, Value]:
        """The parameter by which the user can choose it, and what was chosen, if anything."""
        name = self.whole.choices.names.get((self.prefix + node.name if node else "", what), "")
        return name, self.whole.chosen.get(name)

    def ask(self, name: str, default: Value = None) -> Call:
        """Declares one of the parameters that are no inputs."""
        parameter = self.whole.choices.parameters[name]
        entry = {"type": "string", "description": parameter.label}
        if isinstance(default, str) and default:
            entry["default"] = default
        self.sheet.parameters[name] = Written(entry, parameter.place)
        return Call(get_param=name)
