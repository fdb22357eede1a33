"""Types by name, each with all that it inherits."""

from dataclasses import dataclass, field
from typing import Final, TypeAlias

from stacks.language.tosca.definitions.files import NFV, VERSION, Files, top_of
from stacks.language.tosca.definitions.normative import BUILT_IN, PREFIXES, profile
from stacks.language.tosca.definitions.scalars import PRIMITIVES
from stacks.language.tosca.written import Shapes, Written

Fields: TypeAlias = dict[str, Written]

_GENERATIONS: Final = 50
_RENAMED: Final = {
    f"tosca.nodes.{name}": f"tosca.nodes.Storage.{name}"
    for name in ("BlockStorage", "ObjectStorage")
}
_NODE_TYPE_KEYS: Final = (
    "derived_from", "version", "metadata", "description", "properties", "attributes",
    "requirements", "capabilities", "interfaces", "artifacts",
)  # fmt: skip


@dataclass(slots=True)
class Type:
    name: str
    lineage: tuple[str, ...] = ()
    """Its own name and those of its ancestors."""
    complete: bool = True
    """False if it, or an ancestor, is unknown. What it seems to lack is then no fault."""
    layers: tuple[Written, ...] = ()
    """The definitions, the oldest first."""
    properties: dict[str, Fields] = field(default_factory=dict)
    attributes: dict[str, Fields] = field(default_factory=dict)
    requirements: dict[str, Fields] = field(default_factory=dict)
    capabilities: dict[str, list[Fields]] = field(default_factory=dict)

    def is_a(self, *names: str) -> bool:
        return any(name in self.lineage for name in names)

    def all(self, key: str) -> list[Written]:
        return [layer.at(key) for layer in self.layers if layer.value.get(key) is not None]


class Types:
    def __init__(self, shapes: Shapes, files: Files) -> None:
        self._shapes, self._files = shapes, files
        self._written: dict[str, Fields] = {section: {} for section in PREFIXES}
        self._aliases: dict[str, dict[str, str]] = {section: {} for section in PREFIXES}
        self._made: dict[tuple[str, str], Type] = {}
        self._making: list[tuple[str, str]] = []
        for nfv in {False, files.entry.data[VERSION] == NFV}:
            self._add_profile(top_of(profile(nfv=nfv)))
        for document, prefix in reversed(files.documents):
            for section in PREFIXES:
                for name, written in shapes.map(top_of(document).at(section)).items():
                    self._written[section][name] = written
                    if prefix:
                        self._written[section][f"{prefix}:{name}"] = written
                        self._written[section][f"{prefix}.{name}"] = written

    def own(self) -> list[Type]:
        """Those of the main file, whose faults count even if nothing uses them."""
        return [
            self._make(section, name)
            for section, each in self._written.items()
            for name, written in each.items()
            if written.place.document is self._files.entry
        ]

    def full_name(self, section: str, name: str) -> str | None:
        if name in self._written[section]:
            return name
        name = name.removeprefix("tosca:")
        full = self._aliases[section].get(name) or _RENAMED.get(name, name)
        return full if full in self._written[section] else None

    def root(self, section: str) -> Type:
        return self._make(section, f"{PREFIXES[section]}Root")

    def find(self, section: str, written: Written) -> Type:
        name = self._shapes.text(written)
        if section == "data_types" and name in PRIMITIVES:
            return Type(name, (name,))
        # Templates in use define types under the wrong heading, and other tools let them.
        for each in (section, *PREFIXES):
            full = self.full_name(each, name)
            if full and (each == section or full == name):
                return self._make(each, full, written)
        if self._files.complete and type(written.value) in (str, type(None)):
            known = [*self._written[section], *self._aliases[section]]
            known += PRIMITIVES if section == "data_types" else ()
            what = f"a known {section.removesuffix('_types')} type"
            self._shapes.unknown(written.place, name, what, known)
        return Type(name, complete=False)

    def _add_profile(self, top: Written) -> None:
        for section, prefix in PREFIXES.items():
            for short, written in self._shapes.map(top.at(section)).items():
                self._written[section][prefix + short] = written
                self._aliases[section][short] = prefix + short
                self._aliases[section].setdefault(short.rpartition(".")[2], prefix + short)

    def _make(self, section: str, name: str, asked: Written | None = None) -> Type:
        written = self._written[section][name]
        own_name = str(written.place.path[-1])
        if self._written[section].get(own_name) is written:  # An import's prefix makes no new type.
            name = own_name
        key = (section, name)
        if key in self._made:
            return self._made[key]
        if key in self._making or len(self._making) > _GENERATIONS:
            fault = "derives from itself" if key in self._making else "has too many ancestors"
            self._shapes.error((asked or written).place, f"The type {name} {fault}.")
            return Type(name, complete=False)
        self._making.append(key)
        parent = self._parent(section, name, written)
        self._making.pop()
        if len(parent.lineage) > _GENERATIONS:
            self._shapes.error(written.place, f"The type {name} has too many ancestors.")
            parent = Type(name, complete=False)
        self._made[key] = self._derive(section, name, written, parent)
        return self._made[key]

    def _parent(self, section: str, name: str, written: Written) -> Type:
        named = written.at("derived_from")
        if named.value is None and section == "data_types" and written.at("type").value:
            named = written.at("type")
        if named.value is not None:
            return self.find(section, named)
        return Type("") if name == f"{PREFIXES[section]}Root" else self.root(section)

    def _derive(self, section: str, name: str, written: Written, parent: Type) -> Type:
        shapes = self._shapes
        own = shapes.map(written)
        if section == "node_types" and written.place.document.file != BUILT_IN:
            shapes.check_keys(own, _NODE_TYPE_KEYS, written.place, "a key of a node type")
        inherited = parent.properties, parent.attributes, parent.requirements, parent.capabilities
        shapes.spend(sum(len(each) for each in inherited), written.place)
        capabilities = dict(parent.capabilities)
        for key, each in shapes.map(own.get("capabilities")).items():
            capabilities[key] = [*capabilities.get(key, ()), self.fields(each, "type")]
        requirements = dict(parent.requirements)
        for key, each in shapes.pairs(own.get("requirements")):
            requirements[key] = requirements.get(key, {}) | self.fields(each, "capability")
        return Type(
            name,
            (name, *parent.lineage),
            parent.complete,
            (*parent.layers, written) if own else parent.layers,
            self.refined(parent.properties, own.get("properties")),
            self.refined(parent.attributes, own.get("attributes")),
            requirements,
            capabilities,
        )

    def fields(self, written: Written, short_for: str) -> Fields:
        """Of a definition that may be cut down to one of its fields."""
        if type(written.value) is str:
            return {short_for: written}
        return {k: each for k, each in self._shapes.map(written).items() if each.value is not None}

    def refined(self, inherited: dict[str, Fields], written: Written | None) -> dict[str, Fields]:
        """Property definitions. One that is inherited may be given a value alone."""
        own = self._shapes.map(written)
        result = dict(inherited) if own else inherited
        for name, each in own.items():
            is_value = type(each.value) is not dict or each.is_call
            fields = {"default": each} if is_value else self.fields(each, "type")
            result[name] = inherited.get(name, {}) | fields
        return result
