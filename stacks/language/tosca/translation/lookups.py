"""The functions that ask a node or a relationship for something."""

import posixpath
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Final, TypeAlias

from project.documents.diagnostics import Refusal
from project.documents.document import Place
from stacks.language.tosca.definitions.rules import default_of
from stacks.language.tosca.topology.model import HOSTED_ON, Entity, Node
from stacks.language.tosca.topology.operations import IMAGE, ROLE
from stacks.language.tosca.translation import facts
from stacks.language.tosca.translation.sheet import Call
from stacks.language.values import UNKNOWN

if TYPE_CHECKING:
    from stacks.language.tosca.translation.functions import Functions, View

_ARTIFACTS: Final = "/var/lib/tosca"
_Holder: TypeAlias = tuple[Entity, "View", list[Any]]
"""What may hold a value, the view from there, and the name with the way into the value."""


def part_of(value: Any, path: list[Any], place: Place) -> Any:
    for number, step in enumerate(path):
        if value is None or value is UNKNOWN:
            return value
        if type(value) is Call and (value.get("get_param") or value.get("get_attr")):
            name = next(iter(value))
            start = value[name] if type(value[name]) is list else [value[name]]
            return Call({name: [*start, *path[number:]]})
        if type(value) is list and str(step).isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif type(value) is dict and str(step) in value:
            value = value[str(step)]
        elif step != 0:  # Some tools give a value for each instance, and 0 is the only one's.
            raise Refusal(place.unsupported(f'The value has no part "{step}".'))
    return value


def _entities(
    functions: "Functions", word: str, place: Place, view: "View"
) -> list[tuple[Entity, "View"]]:
    """HOST stands for all that a node is hosted on, the nearest first."""
    link, nodes = view.link, functions.draft.topology.nodes
    if word == "SELF" and link:
        return [(link.relationship, view)]
    if word in ("SOURCE", "TARGET") and link:
        found = [link.source if word == "SOURCE" else link.target]
    elif word == "SELF" and view.node:
        found = [view.node]
    elif word == "HOST" and view.node:
        found = _below(view.node)
        functions.draft.shapes.spend(len(found), place)
        if view.server:  # Of several Computes, only the one that the operation runs on.
            copies = functions.draft.copies
            found = [n for n in found if n not in n.hosts or view.server in copies.get(n, ())]
        if not found:
            report = place.unsupported if view.node.unresolved else place.error
            raise Refusal(report(f'"{view.node.name}" is not hosted on anything.'))
    elif word in nodes:
        return [(nodes[word], view._replace(node=nodes[word], link=None, server=""))]
    elif word in ("SELF", "HOST", "SOURCE", "TARGET"):
        raise Refusal(place.error(f"{word} means nothing here."))
    else:
        hint = functions.draft.shapes.findings.suggest(word, nodes)
        raise Refusal(place.error(f'"{word}" is not a node template.{hint}'))
    if view.needs and view.node and len(view.node.hosts) > 1 and word == "HOST":
        view.needs.own_host = True
    return [(node, view._replace(node=node, link=None)) for node in found]


def _below(node: Node) -> list[Node]:
    found, seen = [node], {node}
    for each in found:
        for link in each.links:
            if link.relationship.type.is_a(HOSTED_ON) and link.target not in seen:
                found.append(link.target)
                seen.add(link.target)
    return found[1:] or node.hosts[:]


def _holders(
    functions: "Functions", words: list[Any], place: Place, view: "View"
) -> Iterator[_Holder]:
    if len(words) < 2:
        raise Refusal(place.error(f"{place.path[-1]} takes a node and a name."))
    first, rest = words[1], words[2:]
    for entity, there in _entities(functions, words[0], place, view):
        if isinstance(entity, Node) and rest:
            if first in entity.capabilities:
                yield entity.capabilities[first], there, rest
            for link in (each for each in entity.links if each.name == first):
                beyond = there._replace(node=link.target, server="")
                if link.capability:
                    yield link.capability, beyond, rest
                yield link.target, beyond, rest
                yield link.relationship, there._replace(link=link), rest
        yield entity, there, words[1:]
        if isinstance(entity, Node):  # The specification's own examples leave the capability out.
            yield from ((each, there, words[1:]) for each in entity.capabilities.values())


def _get_property(functions: "Functions", words: list[Any], place: Place, view: "View") -> Any:
    holders = list(_holders(functions, words, place, view))
    for entity, there, (name, *path) in holders:
        if name in entity.properties:
            return part_of(functions.value(entity.properties[name], there), path, place)
    if any(path[0] in entity.type.properties for entity, _, path in holders):
        return None
    raise _absence(functions, holders, words, place, "property")


def _get_attribute(functions: "Functions", words: list[Any], place: Place, view: "View") -> Any:
    holders = list(_holders(functions, words, place, view))
    for entity, there, (name, *path) in holders:
        if fact := facts.find(functions.draft, entity, name, path, there):
            return UNKNOWN if view.now and name != "tosca_name" else part_of(*fact, place)
        for word, operation in entity.operations.items():
            for output, mapping in operation.outputs.items():
                if type(mapping.value) is list and mapping.value[-1:] == [name]:
                    return _output(functions, entity, word, output, there)
        written = entity.attributes.get(name) or entity.properties.get(name)
        if written := written or default_of(entity.type.attributes.get(name, {})):
            return part_of(functions.value(written, there), path, place)
    for entity, _, (name, *_) in holders:
        if name in entity.type.attributes:
            if view.needed:
                return UNKNOWN
            functions.draft.shapes.warn(place, f'Nothing sets "{name}", so this gives null.')
        if name in entity.type.attributes or name in entity.type.properties:
            return None
    raise _absence(functions, holders, words, place, "attribute")


def _absence(
    functions: "Functions", holders: list[_Holder], words: list[Any], place: Place, what: str
) -> Refusal:
    entity, view, (name, *_) = holders[0]
    known = [*entity.type.properties, *(entity.type.attributes if what == "attribute" else ())]
    hint = functions.draft.shapes.findings.suggest(name, known)
    sure = all(each.type.complete for each, _, _ in holders)
    report = place.error if sure and not (view.node and view.node.unresolved) else place.unsupported
    return Refusal(report(f'"{entity.name or words[0]}" has no {what} "{name}".{hint}'))


def _get_operation_output(
    functions: "Functions", words: list[Any], place: Place, view: "View"
) -> Any:
    if len(words) != 4:
        message = "get_operation_output takes a node, an interface, an operation and a name."
        raise Refusal(place.error(message))
    entities = _entities(functions, words[0], place, view)
    for entity, there in entities:
        if words[2] in entity.operations:
            return _output(functions, entity, words[2], str(words[3]), there)
    entity = entities[0][0]
    hint = functions.draft.shapes.findings.suggest(words[2], entity.operations)
    report = place.error if entity.type.complete else place.unsupported
    raise Refusal(report(f'"{entity.name}" implements no operation "{words[2]}".{hint}'))


def _output(functions: "Functions", entity: Entity, operation: str, name: str, view: "View") -> Any:
    if view.now or view.trial:
        return UNKNOWN if view.now else Call(get_attr=[])
    if view.needs:
        view.needs.outputs = True
        view.needs.own_host |= bool(
            view.server and view.node and facts.has_many(functions.draft, view.node)
        )
    return functions.await_output(entity, operation, name, view)


def _get_artifact(functions: "Functions", words: list[Any], place: Place, view: "View") -> Any:
    draft, files = functions.draft, functions.draft.whole.service.files
    entities = _entities(functions, words[0], place, view)
    nodes = [each for each, _ in entities if isinstance(each, Node)]
    name, location = [*words[1:], "", ""][:2]
    node = next((each for each in nodes if name in each.artifacts), None)
    if node is None:
        hint = draft.shapes.findings.suggest(name, nodes[0].artifacts if nodes else ())
        report = place.error if all(each.type.complete for each in nodes) else place.unsupported
        raise Refusal(report(f'"{entities[0][0].name}" has no artifact "{name}".{hint}'))
    artifact = node.artifacts[name]
    if artifact.type.is_a(ROLE, IMAGE) or view.needs is None:
        return artifact.file.value
    if files.find(artifact.file) is None:
        return Call(get_file=files.reference(artifact.file))  # Reading that reports it.
    if location in ("", "LOCAL_FILE"):
        file_name = posixpath.basename(artifact.file.value.partition("?")[0])
        location = posixpath.join(
            _ARTIFACTS, *(x.replace("/", "_") for x in (node.name, name)), file_name
        )
    if words[3:] == [True]:
        draft.shapes.warn(place, "The artifact stays on the node after the operation.")
    view.needs.files.append((node, name, str(location)))
    return location


def _get_nodes_of_type(functions: "Functions", words: list[Any], place: Place, view: "View") -> Any:
    raise Refusal(place.unsupported("get_nodes_of_type is not supported."))


FUNCTIONS: Final[dict[str, Callable[["Functions", list[Any], Place, "View"], Any]]] = {
    "get_property": _get_property,
    "get_attribute": _get_attribute,
    "get_operation_output": _get_operation_output,
    "get_artifact": _get_artifact,
    "get_nodes_of_type": _get_nodes_of_type,
}
