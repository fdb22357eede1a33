"""Reads a service template: the main topology, and those that substitute for its nodes."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Final

from project.documents.document import Document
from stacks.language import limits
from stacks.language.reading import Reader, check_count, words
from stacks.language.tosca.definitions.files import Files, Shelf, top_of
from stacks.language.tosca.definitions.rules import Rules, default_of
from stacks.language.tosca.definitions.types import Fields, Type, Types
from stacks.language.tosca.topology.inputs import read_input
from stacks.language.tosca.topology.model import COMPUTE, HOSTED_ON, Entity, Node, Policy, Topology
from stacks.language.tosca.topology.nodes import Nodes
from stacks.language.tosca.written import Shapes, Written

_SECTIONS: Final = (
    "description", "inputs", "node_templates", "relationship_templates", "groups", "policies",
    "outputs", "substitution_mappings", "workflows",
)  # fmt: skip
_GROUP_KEYS: Final = (
    "type", "description", "metadata", "properties", "attributes", "members", "targets",
    "interfaces",
)  # fmt: skip
_OUTPUT_KEYS: Final = (
    "value", "description", "type", "required", "default", "status", "constraints", "key_schema",
    "entry_schema", "metadata",
)  # fmt: skip


class Service:
    """Raises Refusal for a version that cannot be read. Other faults go to the findings."""

    def __init__(self, reader: Reader, shelf: Shelf, document: Document) -> None:
        shapes = self._shapes = Shapes(reader.findings, reader.clock)
        self.files = Files(shapes, shelf, document)
        self._types = Types(shapes, self.files)
        self.rules = Rules(shapes, self._types)
        self._nodes = Nodes(shapes, self._types, self.rules, self.files)
        self.topologies: dict[str, Topology] = {}
        self._reading: list[str] = []
        self._substitutes: dict[str | None, dict[Document, None]] = {}
        for imported, _ in self.files.documents[1:]:
            if name := _section(imported).at("substitution_mappings").at("node_type").value:
                full = self._types.full_name("node_types", str(name))
                self._substitutes.setdefault(full, {})[imported] = None
        for kind in self._types.own():
            self._check_type(kind)
        self.topology = self._topology(document)
        if not _section(document).value:
            message = "This file has no topology_template, so there is nothing to deploy."
            shapes.unsupported(document.root, message)

    def _check_type(self, kind: Type) -> None:
        for name, fields in kind.properties.items():
            self.rules.of(fields)
            if default := default_of(fields):
                self.rules.holds(default, fields, name)
        self._nodes.operations.read(kind, [], self._nodes.operations.artifacts(kind, None))

    def _topology(self, document: Document) -> Topology:
        if document.file in self.topologies:
            return self.topologies[document.file]
        shapes, written = self._shapes, _section(document)
        sections = shapes.record(written, _SECTIONS, "a topology_template")
        description = top_of(document).at("description").value or written.at("description").value
        topology = Topology(written.key, words(description))
        for name, each in shapes.map(sections.get("inputs")).items():
            topology.inputs[name] = read_input(shapes, self.rules, name, each)
        templates = shapes.map(sections.get("node_templates"))
        check_count(templates, written.place / "node_templates")
        relationships = shapes.map(sections.get("relationship_templates"))
        topology.nodes = self._nodes.read(templates, relationships)
        self._reading.append(document.file)
        for node in topology.nodes.values():
            self._substitute(node)
        self._reading.pop()
        self._put_in_order(topology)
        self._read_policies(topology, sections)
        for name, each in shapes.map(sections.get("outputs")).items():
            topology.outputs[name] = fields = self._output(each)
            if not default_of(fields):
                shapes.error(each.key, f'The output "{name}" needs a value.')
        self._read_mappings(topology, sections.get("substitution_mappings"))
        if "workflows" in sections:
            shapes.unsupported(sections["workflows"].key, "Workflows are not supported.")
        self.topologies[document.file] = topology
        return topology

    def _output(self, written: Written) -> Fields:
        if type(written.value) is dict and not written.is_call:
            return self._shapes.record(written, _OUTPUT_KEYS, "an output")
        return {"value": written}

    def _substitute(self, node: Node) -> None:
        """Inside a substitute, a node of the very type that it stands for is an ordinary one."""
        offered = list(self._substitutes.get(node.type.name, ()))
        if not offered or node.operations or any(each.file in self._reading for each in offered):
            return
        if len(offered) > 1:
            message = f"Several imports substitute for {node.type.name}. Import only one of them."
            self._shapes.unsupported(node.place, message)
        elif len(self._reading) >= limits.NESTING:
            message = f"Substitutes nest deeper than the limit of {limits.NESTING} levels."
            self._shapes.error(node.place, message)
        else:
            node.substitute = self._topology(offered[0])

    def _read_mappings(self, topology: Topology, written: Written | None) -> None:
        shapes = self._shapes
        fields = shapes.map(written)
        for section, known in (("properties", topology.inputs), ("attributes", topology.outputs)):
            mapped = topology.mappings[section] = {}
            for name, each in shapes.map(fields.get(section)).items():
                target = each.at("mapping").value or each.value
                if type(target) is list and len(target) == 1:
                    mapped[name] = str(target[0])
                    if mapped[name] not in known:
                        shapes.unknown(each.place, target[0], "an input or an output", known)

    def _put_in_order(self, topology: Topology) -> None:
        graph = {node: [link.target for link in node.links] for node in topology.nodes.values()}
        try:
            topology.order = list(TopologicalSorter(graph).static_order())
        except CycleError as fault:
            self._report_circle(fault.args[1][::-1])
            for node in graph:
                node.unresolved = True
        for node in topology.order:
            below = [each for each in node.links if each.relationship.type.is_a(HOSTED_ON)]
            hosts = dict.fromkeys(host for each in below for host in each.target.hosts)
            node.hosts = [node] if node.type.is_a(COMPUTE) and not node.substitute else list(hosts)
            for link in below:
                if link.target.substitute:
                    message = "A node cannot be hosted on one that is substituted."
                    self._shapes.unsupported(link.relationship.place, message)
                known = link.target.type.complete and not link.target.substitute
                node.unresolved |= link.target.unresolved or not known

    def _report_circle(self, circle: list[Node]) -> None:
        """Nodes may connect to each other, but they are started here one after the other."""
        is_impossible = all(
            any(
                link.target is target and link.name in ("host", "dependency") for link in node.links
            )
            for node, target in pairwise(circle)
        )
        names = " → ".join(node.name for node in circle[:20])
        report = self._shapes.error if is_impossible else self._shapes.unsupported
        report(circle[0].place, f"These require each other in a circle: {names}.")

    def _read_policies(self, topology: Topology, sections: Fields) -> None:
        shapes = self._shapes
        members = {name: [node] for name, node in topology.nodes.items()}
        for name, each in shapes.map(sections.get("groups")).items():
            fields = shapes.record(each, _GROUP_KEYS, "a group")
            self._nodes.type_of("group_types", fields, each.key)
            members[name] = self._members(fields.get("members") or fields.get("targets"), members)
            if "interfaces" in fields:
                shapes.unsupported(fields["interfaces"].key, "A group's operations are not run.")
        for name, each in shapes.pairs(sections.get("policies")):
            fields = shapes.map(each)
            kind = self._nodes.type_of("policy_types", fields, each.key)
            entity = Entity(name, each.key, kind)
            if kind.properties:
                self._nodes.fill(entity, fields, strict=False)
            else:  # The normative policies define no properties, yet are given some.
                entity.properties = entity.given = shapes.map(fields.get("properties"))
            targets = fields.get("targets") or entity.properties.get("targets")
            topology.policies.append(Policy(entity, self._members(targets, members), fields))

    def _members(self, written: Written | None, known: dict[str, list[Node]]) -> list[Node]:
        found: dict[Node, None] = {}
        for each in self._shapes.sequence(written):
            if (name := self._shapes.text(each)) not in known:
                self._shapes.unknown(each.place, name, "a node template or a group", known)
            found |= dict.fromkeys(known.get(name, ()))
        return list(found)


def _section(document: Document) -> Written:
    return top_of(document).at("topology_template")
