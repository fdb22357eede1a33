"""Reads node templates, and the requirements that link them."""

from typing import Final

from project.documents.document import Place
from stacks.language.tosca.definitions.files import Files
from stacks.language.tosca.definitions.rules import Rules, default_of, is_required
from stacks.language.tosca.definitions.types import Fields, Type, Types
from stacks.language.tosca.topology.model import HOSTED_ON, Entity, Link, Node
from stacks.language.tosca.topology.operations import Operations
from stacks.language.tosca.written import Shapes, Written

_NODE_KEYS: Final = (
    "type", "description", "metadata", "directives", "properties", "attributes", "requirements",
    "capabilities", "interfaces", "artifacts", "node_filter", "copy",
)  # fmt: skip
_REQUIREMENT_KEYS: Final = ("node", "capability", "relationship", "node_filter", "occurrences")
_RELATIONSHIP_KEYS: Final = (
    "type", "template", "description", "metadata", "properties", "attributes", "interfaces", "copy",
)  # fmt: skip


class Nodes:
    def __init__(self, shapes: Shapes, types: Types, rules: Rules, files: Files) -> None:
        self._shapes, self._types, self._rules, self._files = shapes, types, rules, files
        self.operations = Operations(shapes, types, files)
        self._capabilities: dict[tuple[str, str], Type] = {}
        self._defaults: dict[int, tuple[Type, Fields, list[str]]] = {}

    def read(self, templates: Fields, relationships: Fields) -> dict[str, Node]:
        fields = {name: self._copied(name, templates, _NODE_KEYS) for name in templates}
        nodes = {name: self._node(name, templates[name].key, fields[name]) for name in templates}
        named = {
            name: self._copied(name, relationships, _RELATIONSHIP_KEYS) for name in relationships
        }
        for name, node in nodes.items():
            for word, written in self._shapes.pairs(fields[name].get("requirements")):
                if written.value is not None:
                    self._require(node, word, written, nodes, named)
        return nodes

    def type_of(self, section: str, fields: Fields, place: Place) -> Type:
        if "type" in fields:
            return self._types.find(section, fields["type"])
        self._shapes.error(place, f'"{place.path[-1]}" must be a map with the key "type".')
        return Type("", complete=False)

    def fill(self, entity: Entity, fields: Fields, *, strict: bool = True) -> None:
        """Gives it properties and attributes. Unless `strict`, a required one may be missing."""
        shapes, kind = self._shapes, entity.type
        written = shapes.map(fields.get("properties"))
        for name, each in written.items():
            if name not in kind.properties and kind.complete:
                shapes.unknown(each.key, name, f"a property of {kind.name}", kind.properties)
            elif each.value is not None and (
                name not in kind.properties or self._rules.holds(each, kind.properties[name], name)
            ):
                entity.given[name] = each
        defaults, required = self._defaults_of(kind)
        shapes.spend(1 + len(defaults) + len(required), entity.place)
        entity.properties = defaults | entity.given
        for name in required if strict else ():
            if name not in written:
                shapes.error(entity.place, f'"{entity.name}" needs the property "{name}".')
        for name, each in shapes.map(fields.get("attributes")).items():
            is_long = type(each.value) is dict and each.value.keys() - {"description"} == {"value"}
            entity.attributes[name] = each.at("value") if is_long else each

    def _defaults_of(self, kind: Type) -> tuple[Fields, list[str]]:
        if id(kind) not in self._defaults:
            defined = kind.properties
            found = {name: each for name in defined if (each := default_of(defined[name]))}
            required = [
                name for name in defined if name not in found and is_required(defined[name])
            ]
            self._defaults[id(kind)] = kind, found, required
        return self._defaults[id(kind)][1:]

    def _copied(self, name: str, templates: Fields, keys: tuple[str, ...]) -> Fields:
        shapes = self._shapes
        fields = shapes.record(templates[name], keys, "a template")
        if "copy" not in fields:
            return fields
        original = shapes.text(fields["copy"])
        if original not in templates:
            shapes.unknown(fields["copy"].place, original, "a template", templates)
        elif templates[original].at("copy").value:
            shapes.error(fields["copy"].place, f'"{original}" is itself a copy.')
        else:
            return shapes.record(templates[original], keys, "a template") | fields
        return fields

    def _node(self, name: str, place: Place, fields: Fields) -> Node:
        shapes, kind = self._shapes, self.type_of("node_types", fields, place)
        node = Node(name, place, kind)
        if "node_filter" in fields:
            shapes.unsupported(fields["node_filter"].key, "Existing nodes cannot be selected.")
        self.fill(node, fields, strict="node_filter" not in fields and "directives" not in fields)
        assigned = shapes.map(fields.get("capabilities"))
        for word, each in assigned.items():
            if word not in kind.capabilities and kind.complete:
                shapes.unknown(each.key, word, f"a capability of {kind.name}", kind.capabilities)
        for word in kind.capabilities:
            given = assigned.get(word)
            keys = ("properties", "attributes", "occurrences")
            own = shapes.record(given, keys, "a capability") if given else {}
            capability = Entity(word, given.key if given else place, self._capability(kind, word))
            self.fill(capability, own, strict=bool(own))
            node.capabilities[word] = capability
        node.artifacts = self.operations.artifacts(kind, fields.get("artifacts"))
        self._implement(node, [fields], node)
        return node

    def _implement(self, entity: Entity, layers: list[Fields], node: Node) -> None:
        own = [each["interfaces"] for each in layers if "interfaces" in each]
        entity.operations = self.operations.read(entity.type, own, node.artifacts)
        for operation in entity.operations.values():
            if operation.file:
                self._files.need(operation.file)

    def _capability(self, owner: Type, name: str) -> Type:
        """Its type, with what the node's type has refined."""
        if (owner.name, name) not in self._capabilities:
            layers = owner.capabilities[name]
            typed = [each["type"] for each in layers if "type" in each]
            kind = self._types.find("capability_types", typed[-1]) if typed else Type("", (), False)
            properties = kind.properties
            for each in layers:
                properties = self._types.refined(properties, each.get("properties"))
            self._capabilities[owner.name, name] = Type(
                kind.name, kind.lineage, kind.complete, kind.layers, properties, kind.attributes
            )
        return self._capabilities[owner.name, name]

    def _require(
        self,
        node: Node,
        name: str,
        written: Written,
        nodes: dict[str, Node],
        named: dict[str, Fields],
    ) -> None:
        shapes, defined, fields = self._shapes, node.type.requirements, {"node": written}
        if type(written.value) is not str:
            fields = shapes.record(written, _REQUIREMENT_KEYS, "a requirement")
        # A requirement that brings its own relationship needs no definition.
        if name not in defined and node.type.complete and "relationship" not in fields:
            shapes.unknown(written.key, name, f"a requirement of {node.type.name}", defined)
            node.unresolved = True
        word = shapes.text(fields.get("node"))
        if (target := nodes.get(word)) is None:
            node.unresolved = True
            if word and not self._types.full_name("node_types", word):
                shapes.unknown(fields["node"].place, word, "a node template", nodes)
            else:
                shapes.unsupported(written.key, f'Name the node template that fulfils "{name}".')
            return
        definition = defined.get(name, {})
        relationship = self._relationship(node, written.key, definition, fields, named)
        if name == "host" and relationship.type is self._types.root("relationship_types"):
            relationship.type = self._types.find(
                "relationship_types", Written(HOSTED_ON, node.place)
            )
        capability = self._offered(target, name, (definition | fields).get("capability"))
        link = Link(name, node, target, capability, relationship)
        node.links.append(link)
        target.incoming.append(link)

    def _offered(self, target: Node, name: str, asked: Written | None) -> Entity | None:
        word = str(asked.value) if asked else name
        if found := target.capabilities.get(word) or target.capabilities.get(name):
            return found
        wanted = self._types.full_name("capability_types", word) or word
        return next((each for each in target.capabilities.values() if each.type.is_a(wanted)), None)

    def _relationship(
        self, node: Node, place: Place, definition: Fields, given: Fields, named: dict[str, Fields]
    ) -> Entity:
        layers, name = [], ""
        for each in filter(None, (definition.get("relationship"), given.get("relationship"))):
            fields = {"type": each}
            if type(each.value) is not str:
                fields = self._shapes.record(each, _RELATIONSHIP_KEYS, "a relationship")
            if word := fields.get("template") or fields.get("type"):
                name = self._shapes.text(word)
                if name in named:
                    layers.append(named[name])
                    fields.pop("type", None)
                elif "template" in fields:
                    self._shapes.unknown(word.place, name, "a relationship template", named)
            layers.append(fields)
        merged = {key: each for fields in layers for key, each in fields.items()}
        kind = self._types.root("relationship_types")
        if "type" in merged:
            kind = self._types.find("relationship_types", merged["type"])
        relationship = Entity(name, place, kind)
        self.fill(relationship, merged, strict=False)
        if len(kind.all("interfaces")) > 1 or "interfaces" in merged:
            self._implement(relationship, layers, node)
        return relationship
