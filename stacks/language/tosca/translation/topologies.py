"""Translates one topology, node by node, and those that substitute for its nodes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

from project.documents.diagnostics import Findings, LimitReached, Severity
from stacks.language.limits import PastLimit
from stacks.language.reading import words
from stacks.language.tosca.definitions.rules import default_of
from stacks.language.tosca.topology.model import (
    COMPUTE,
    FLOATING_IP,
    NETWORK,
    PORT,
    VOLUME,
    Entity,
    Node,
    Topology,
)
from stacks.language.tosca.translation import networks, servers, storage
from stacks.language.tosca.translation.circles import check_circles
from stacks.language.tosca.translation.draft import Draft, Whole
from stacks.language.tosca.translation.functions import SIZE, Functions, View
from stacks.language.tosca.translation.lifecycle import Lifecycle
from stacks.language.tosca.translation.parameters import hot_parameter
from stacks.language.tosca.translation.policies import add_policies
from stacks.language.tosca.translation.sheet import Call, Sheet, present
from stacks.language.tosca.written import Written
from stacks.language.values import UNKNOWN, Value, is_known, revealed, secret_if

_OBJECTS: Final = "tosca.nodes.Storage.ObjectStorage"
_MADE: Final = (COMPUTE, NETWORK, VOLUME, PORT, FLOATING_IP, _OBJECTS)
_SOFTWARE: Final = tuple(
    f"tosca.nodes.{name}" for name in ("SoftwareComponent", "WebApplication", "Database")
)


def translate_topology(
    whole: Whole,
    topology: Topology,
    inputs: Mapping[str, Value],
    lacking: Mapping[str, str],
    prefix: str = "",
) -> Sheet:
    sheet = Sheet(topology.place, topology.description)
    draft = Draft(whole, topology, inputs, sheet, prefix, lacking)
    for name, each in topology.inputs.items():
        if not (each.optional and revealed(inputs[name]) == ""):
            declared = secret_if(each.parameter.secret, each.parameter.default)
            default = (None if each.optional else declared) if prefix else inputs[name]
            draft.sheet.parameters[name] = hot_parameter(each, default)
    functions = Functions(draft)
    _add_nodes(functions)
    lifecycle = Lifecycle(functions)
    lifecycle.add_operations()
    for name, fields in topology.outputs.items():
        written = default_of(fields)
        if written and (value := functions.translate(written, View(None))) is not None:
            about = words(fields["description"].value) if "description" in fields else ""
            entry = present(description=about) | {"value": Written(value, written.place)}
            draft.sheet.outputs[name] = Written(entry, written.place)
    lifecycle.put_in_order()
    add_policies(functions)
    if functions.outputs or any(node.substitute for node in topology.nodes.values()):
        check_circles(draft)
    for node in topology.nodes.values():
        _review(functions, node)
    return draft.sheet


def _add_nodes(functions: Functions) -> None:
    """All get their names first, since a property of any may read an attribute of any other."""
    draft = functions.draft
    kinds: dict[str, list[Node]] = defaultdict(list)
    guests: dict[Node, list[Node]] = defaultdict(list)
    for node in draft.nodes:
        kind = next((each for each in _MADE if node.type.is_a(each)), "")
        kinds["substituted" if node.substitute else kind].append(node)
        for host in node.hosts:
            guests[host].append(node)
    for node in (*kinds[FLOATING_IP], *kinds[_OBJECTS], *kinds["substituted"]):
        draft.name_copies(node, 1)
    for node in kinds[COMPUTE]:
        draft.name_copies(node, servers.count_of(functions, node))
        servers.name_public_addresses(functions, node, guests[node])
    for node in kinds[PORT]:
        bound = node.targets(COMPUTE)
        draft.name_copies(node, len(draft.copies.get(bound[0], ())) if bound else 1)
    for kind, key in ((NETWORK, "network_id"), (VOLUME, "volume_id")):
        # An id that is computed may be another's.
        kinds[kind].sort(key=lambda node: key in node.properties and node.properties[key].is_call)
    for kind, add in (
        (FLOATING_IP, networks.note_floating_ip),
        (NETWORK, networks.name_network),
        (VOLUME, storage.name_volume),
        (NETWORK, networks.add_network),
        (VOLUME, storage.add_volume),
        (PORT, networks.add_port),
        (COMPUTE, lambda functions, node: servers.add_servers(functions, node, guests[node])),
        (FLOATING_IP, networks.add_floating_ip),
        (_OBJECTS, storage.add_container),
        ("substituted", _substitute),
    ):
        for node in kinds[kind]:
            add(functions, node)
    storage.add_attachments(functions, kinds[COMPUTE])


def _substitute(functions: Functions, node: Node) -> None:
    """The node's properties are the inputs of its substitute, and the outputs its attributes."""
    draft, inner = functions.draft, node.substitute
    if inner is None:
        return
    sources = {inner.mappings["properties"].get(name, name): name for name in node.properties}
    inputs: dict[str, Value] = {}
    lacking: dict[str, str] = {}
    properties: dict[str, Any] = {}
    for name, each in inner.inputs.items():
        value = functions.known(node, node, sources[name], quiet=True) if name in sources else None
        if functions.lacking and not is_known(value):
            lacking[name] = functions.lacking
        inputs[name] = _accepted(functions, node, name, value)
        if value is not None and each.rule.primitive == SIZE:
            properties[name] = functions.gibibytes(node, sources[name])
        elif value is not None:
            properties[name] = functions.of(node, sources[name]) or ""
    sheet = translate_topology(draft.whole, inner, inputs, lacking, f"{draft.prefix}{node.name}_")
    for name in sheet.parameters.keys() - inner.inputs.keys():
        draft.sheet.parameters[name], properties[name] = (
            sheet.parameters[name],
            Call(get_param=name),
        )
    for name in inner.outputs.keys() - sheet.outputs.keys():
        sheet.outputs[name] = Written({"value": ""}, inner.place)
    file = draft.whole.nest(draft.prefix + node.name, sheet)
    passed = {name: properties[name] for name in sheet.parameters if name in properties}
    draft.add(draft.copies[node][0], file, node, passed)


def _accepted(functions: Functions, node: Node, name: str, value: Value) -> Value:
    shapes = functions.draft.shapes
    parameter = node.substitute.inputs[name].parameter if node.substitute else None
    if parameter is None or (value is None and parameter.required):
        shapes.error(node.place, f'The substitute for "{node.name}" needs the input "{name}".')
        return UNKNOWN
    try:
        if value is None and parameter.secret and parameter.default:
            message = f'The secret "{name}" of its substitute must come from a property.'
            shapes.unsupported(node.place, message)
        if value is None:
            return secret_if(parameter.secret, parameter.default)
        return parameter.accept(value) if is_known(value) else UNKNOWN
    except ValueError as fault:
        shapes.error(node.place, f'The input "{name}" of its substitute: {fault}')
        return UNKNOWN


def _review(functions: Functions, node: Node) -> None:
    """Finds the faults of properties that nothing has read, and says what has no effect."""
    draft, kind = functions.draft, node.type
    is_made = kind.is_a(*_MADE)
    is_used = is_made or node.substitute or node.operations
    if kind.complete and not (is_used or kind.is_a(*_SOFTWARE) or _only_holds_data(node)):
        message = f"Nothing implements {kind.name}: it has no operations and no substitute."
        draft.shapes.unsupported(node.place, message)
    for entity in (node, *node.capabilities.values()):
        has_effect = not (is_made or entity.name == "scalable") or not entity.type.complete
        for name, written in entity.given.items():
            if written.is_call:
                _check_call(functions, node, entity, name)
            if id(written) not in functions.read and not has_effect:
                draft.shapes.warn(written.key, f'"{name}" has no effect here.')


def _only_holds_data(node: Node) -> bool:
    normative = [name for name in node.type.lineage if name.startswith("tosca.nodes.")]
    return bool(node.hosts) or (normative == ["tosca.nodes.Root"] and not node.links)


def _check_call(functions: Functions, node: Node, entity: Entity, name: str) -> None:
    """What is unsupported counts only where the value is used."""
    whole, written = functions.draft.whole, entity.given[name]
    shapes, trial = whole.shapes, Findings()
    whole.shapes = replace(shapes, findings=trial)
    value = functions.translate(written, View(node, now=True, trial=True))
    shapes.effort, whole.shapes = whole.shapes.effort, shapes
    shapes.findings.add(*(each for each in trial.diagnostics if each.severity is Severity.ERROR))
    if name in entity.type.properties and is_known(value):
        rules = whole.service.rules
        for constraint in rules.of(entity.type.properties[name]).constraints:
            try:
                if value not in (None, "") and not constraint.holds(value):
                    shapes.error(written.place, f'"{name}": The value {constraint.demand}.')
            except (ValueError, TypeError):
                shapes.warn(written.place, f'"{name}" is given a value of another type.')
            except PastLimit as fault:
                raise LimitReached(written.place.error(str(fault))) from None
