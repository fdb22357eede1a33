"""Gathers the operations and artifacts of a node or a relationship, the inherited ones too."""

from dataclasses import replace
from typing import Final

from stacks.language.tosca.definitions.files import Files
from stacks.language.tosca.definitions.rules import default_of
from stacks.language.tosca.definitions.types import Fields, Type, Types
from stacks.language.tosca.topology.model import Artifact, Operation
from stacks.language.tosca.written import Shapes, Written

ROLE: Final = "tosca.artifacts.AnsibleGalaxy.role"
IMAGE: Final = "tosca.artifacts.Deployment.Image"
_RUN: Final = {
    "tosca.interfaces.node.lifecycle.Standard": "Standard",
    "tosca.interfaces.relationship.Configure": "Configure",
}
_NOT_OPERATIONS: Final = frozenset({
    "type", "derived_from", "version", "metadata", "description", "inputs", "operations",
    "notifications",
})  # fmt: skip
_OPERATION_KEYS: Final = ("description", "implementation", "inputs", "outputs")
_IMPLEMENTATION_KEYS: Final = ("primary", "dependencies", "timeout", "operation_host")
_ARTIFACT_KEYS: Final = (
    "type", "file", "repository", "description", "deploy_path", "artifact_version", "version",
    "checksum", "checksum_algorithm", "properties",
)  # fmt: skip


class Operations:
    def __init__(self, shapes: Shapes, types: Types, files: Files) -> None:
        self._shapes, self._types, self._files = shapes, types, files

    def artifacts(self, kind: Type, own: Written | None) -> dict[str, Artifact]:
        layers = (*kind.all("artifacts"), own)
        merged: dict[str, Fields] = {}
        for name, each in (pair for layer in layers for pair in self._shapes.pairs(layer)):
            merged[name] = merged.get(name, {}) | self._artifact_fields(each)
        found = (self._artifact(name, each) for name, each in merged.items() if "file" in each)
        return {each.name: each for each in found if each}

    def read(
        self, kind: Type, own: list[Written], artifacts: dict[str, Artifact]
    ) -> dict[str, Operation]:
        """Those of Standard or Configure that have an implementation."""
        shapes = self._shapes
        declared: dict[str, Written | None] = {}
        operations: dict[str, Operation] = {}
        shared: Fields = {}
        inherited = kind.all("interfaces")
        for number, layer in enumerate([*inherited, *own]):
            in_type = number < len(inherited)
            for word, interface in shapes.map(layer).items():
                name = _RUN.get(self._types.full_name("interface_types", word) or "", word)
                if interface.at("type").value or in_type:
                    typed = interface.at("type") if interface.at("type").value else None
                    declared[name] = typed or declared.get(name)
                elif name not in declared and kind.complete:
                    shapes.unknown(interface.key, word, f"an interface of {kind.name}", declared)
                written = self._listed(name, interface, declared.get(name))
                if name in _RUN.values():
                    shared |= self._inputs(interface.at("inputs"), in_type)
                    for key, each in written.items():
                        earlier = operations.get(key) or Operation(each.key)
                        operations[key] = self._operation(earlier, each, artifacts, in_type)
                elif written and not in_type:
                    shapes.warn(interface.key, f"Nothing runs the operations of {name}.")
        return {
            name: replace(each, inputs=shared | each.inputs) if shared else each
            for name, each in operations.items()
            if each.file
        }

    def _listed(self, name: str, interface: Written, typed: Written | None) -> Fields:
        written = self._operations_in(interface)
        if not (written and typed):
            return written
        kind = self._types.find("interface_types", typed)
        known = {key for layer in kind.layers for key in self._operations_in(layer)}
        for key in [key for key in written if key not in known and kind.complete]:
            self._shapes.unknown(written.pop(key).key, key, f"an operation of {name}", known)
        return written

    def _operations_in(self, interface: Written) -> Fields:
        fields = self._shapes.map(interface)
        direct = {key: each for key, each in fields.items() if key not in _NOT_OPERATIONS}
        return direct | self._shapes.map(fields.get("operations"))

    def _inputs(self, written: Written | None, in_type: bool) -> Fields:
        """A type may define an input where a template gives it a value."""
        inputs = {}
        for name, each in self._shapes.map(written).items():
            defines = type(each.value) is dict and "type" in each.value
            if defines and (in_type or {"value", "default"} & each.value.keys()):
                if value := default_of(self._shapes.map(each)):
                    inputs[name] = value
            else:
                inputs[name] = each
        return inputs

    def _operation(
        self, earlier: Operation, written: Written, artifacts: dict[str, Artifact], in_type: bool
    ) -> Operation:
        shapes, fields = self._shapes, {"implementation": written}
        if type(written.value) is not str:
            fields = shapes.record(written, _OPERATION_KEYS, "an operation")
        operation = replace(
            earlier,
            place=written.key,
            inputs=earlier.inputs | self._inputs(fields.get("inputs"), in_type),
            outputs=earlier.outputs | shapes.map(fields.get("outputs")),
        )
        primary = fields.get("implementation")
        if primary and type(primary.value) is dict and "file" not in primary.value:
            details = shapes.record(primary, _IMPLEMENTATION_KEYS, "an implementation")
            primary, operation.host = details.get("primary"), self._host(details)
            self._check_details(details, artifacts)
        if primary and type(primary.value) is str and primary.value in artifacts:
            operation.file = artifacts[primary.value].file
        elif primary and primary.value:
            artifact = self._artifact("", {"file": primary} | self._artifact_fields(primary))
            operation.file = artifact.file if artifact else None
        return operation

    def _host(self, details: Fields) -> str:
        host = self._shapes.text(details.get("operation_host"))
        if host not in ("", "SELF", "HOST", "SOURCE", "TARGET"):
            self._shapes.unsupported(details["operation_host"].place, "Operations run on nodes.")
        return host

    def _check_details(self, details: Fields, artifacts: dict[str, Artifact]) -> None:
        if "timeout" in details:
            self._shapes.warn(details["timeout"].key, "An operation has the stack's own timeout.")
        for each in self._shapes.sequence(details.get("dependencies")):
            named = artifacts.get(str(each.value))
            if not (named and (named.deploy_path or named.type.is_a(ROLE))):
                message = "Make this an artifact with a deploy_path, or ask for it by get_artifact."
                self._shapes.unsupported(each.place, message)

    def _artifact_fields(self, written: Written) -> Fields:
        if type(written.value) is str:
            return {"file": written}
        fields = self._shapes.record(written, _ARTIFACT_KEYS, "an artifact")
        if "checksum" in fields:
            self._shapes.warn(fields["checksum"].key, "The checksum is not verified.")
        return fields

    def _artifact(self, name: str, fields: Fields) -> Artifact | None:
        shapes, file, kind = self._shapes, fields["file"], Type("")
        if file.is_call:
            shapes.unsupported(file.place, "The name of an artifact's file cannot be computed.")
        if file.is_call or not shapes.text(file):
            return None
        word = shapes.text(fields.get("type"))
        if word.lower() == ROLE.lower():
            kind = Type(ROLE, (ROLE,))
        elif self._types.full_name("artifact_types", word):
            kind = self._types.find("artifact_types", fields["type"])
        elif word and self._files.complete:
            shapes.warn(fields["type"].place, f'"{word}" is not a known type, so this is a file.')
        if not kind.is_a(ROLE, IMAGE):
            file = self._files.address(file, fields.get("repository"))
            self._files.find(file)  # Only an artifact that is used must be there.
        return Artifact(name, file, kind, fields.get("deploy_path"))
