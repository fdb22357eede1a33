"""What planning and ordering must know of the cfn tools."""

from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter

from nodes.cfn import kit
from nodes.drivers.kinds import Server
from project.documents.diagnostics import Diagnostic
from stacks.engine.matching import Target
from stacks.engine.order import reachable
from stacks.language.scope import Definition
from stacks.resources import TYPES, metadata
from stacks.resources.base import Instance
from stacks.resources.machines import Machine


def is_machine(definition: Definition) -> bool:
    return not definition.composite and isinstance(TYPES.get(definition.type), Machine)


def with_metadata_first(definitions: Mapping[str, Definition]) -> Mapping[str, Definition]:
    """A server that names another resource's metadata waits for what that metadata refers to.
    Not for the resource itself, which may be waiting for this server's signal."""
    holders = {name for name, each in definitions.items() if "metadata" in each.entry.settings}
    if not holders:
        return definitions
    needs = {name: each.needs for name, each in definitions.items()}
    for name, server in definitions.items():
        text = metadata.as_written(server) if is_machine(server) else ""
        named = metadata.words_in(text) & holders if kit.CALL.search(text) else set()
        for need in sorted({need for holder in named - {name} for need in needs[holder]}):
            if name not in reachable({need}, needs) and "external_id" not in server.entry.settings:
                needs[name] = server.needs = server.needs | {need}
    rank = {name: number for number, name in enumerate(definitions)}
    if all(rank[need] < rank[name] for name in needs for need in needs[name]):
        return definitions
    order = TopologicalSorter({name: sorted(each) for name, each in needs.items()}).static_order()
    return {name: definitions[name] for name in order}


def findings(definition: Definition, it: Instance, target: Target) -> Iterator[Diagnostic]:
    if it.creation_policy and not it.type.takes_creation_policy:
        place = definition.entry.settings["creation_policy"].place
        yield place.unsupported("Only an instance or a wait condition can have a CreationPolicy.")
    if not (isinstance(it.type, Machine) and it.type.uses_tools(it)):
        return
    if metadata.is_for_windows(it.type.script(it)):
        place = definition.entry.properties.place.key(it.type.sources["user_data"])
        yield place.unsupported("Stackyard's cfn-init and cfn-signal do not run on Windows.")
    handler = target.handlers.get(Server.kind)
    has_roles = not handler or "instance_profile" not in handler.harmless
    for name, each in it.type.readable(it).items():
        yield from metadata.findings(definition.scope.resources[name], each, has_roles=has_roles)
