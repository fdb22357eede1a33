"""The attributes that the provider gives a node, such as its addresses."""

from typing import TYPE_CHECKING, Any

from project.documents.diagnostics import Refusal
from stacks.language.tosca.topology.model import (
    COMPUTE,
    ENDPOINT,
    FLOATING_IP,
    NETWORK,
    PORT,
    VOLUME,
    Entity,
    Node,
)
from stacks.language.tosca.translation.draft import Draft
from stacks.language.tosca.translation.sheet import attribute, resource_id

if TYPE_CHECKING:
    from stacks.language.tosca.translation.functions import View


def servers_of(draft: Draft, node: Node) -> list[str]:
    return [name for host in node.hosts for name in draft.copies.get(host, ())]


def has_many(draft: Draft, node: Node) -> bool:
    """Also where there is one host now, since a change of count must not replace deployments."""
    return len(node.hosts) > 1 or any(host in draft.scalable for host in node.hosts)


def find(
    draft: Draft, entity: Entity, name: str, path: list[Any], view: "View"
) -> tuple[Any, list[Any]] | None:
    """The value as HOT, with what is left of the path."""
    node, kind = view.node, entity.type
    if node is None:
        return None
    if name == "tosca_name" and entity is node:
        return node.name, path
    if name == "state" and entity is node:
        return "started", path
    if node.substitute and entity is node:
        output = node.substitute.mappings["attributes"].get(name, name)
        if output in node.substitute.outputs:
            return attribute(draft.copies[node][0], output), path
    if (name, True) in (("volume_id", kind.is_a(VOLUME)), ("network_id", kind.is_a(NETWORK))):
        if not (view.now or node in draft.copies or node in draft.existing):
            raise Refusal(node.place.unsupported(f'The id of "{node.name}" is needed too early.'))
        return draft.reference(node), path
    if name == "tosca_id" and entity is node:
        own = draft.copies.get(node)
        return (
            _of_each(draft, node, list(map(resource_id, own)), path, view)
            if own
            else (node.name, path)
        )
    if name in ("ip_address", "address") and kind.is_a(PORT):
        own = draft.copies.get(node, [])
        ports = [attribute(each, "fixed_ips", 0, "ip_address") for each in own]
        return _of_each(draft, node, ports, path, view)
    if name == "floating_ip_address" and kind.is_a(FLOATING_IP):
        return attribute(draft.copies[node][0], name), path
    return _addresses(draft, node, entity, name, path, view)


def _addresses(
    draft: Draft, node: Node, entity: Entity, name: str, path: list[Any], view: "View"
) -> tuple[Any, list[Any]] | None:
    kind = entity.type
    if name == "networks" and kind.is_a(COMPUTE) and path[1:2] == ["addresses"]:
        return _addresses(draft, node, entity, _address_on(path[0]), path[2:], view)
    is_address = kind.is_a(COMPUTE) and name in ("private_address", "public_address")
    if is_address or (kind.is_a(ENDPOINT) and name == "ip_address"):
        if entity in draft.public_endpoints:
            name = "public_address"
        addresses = [_address(draft, server, name) for server in servers_of(draft, node)]
        return _of_each(draft, node, addresses, path, view)
    return None


def _address_on(network: Any) -> str:
    return "public_address" if str(network).upper() == "PUBLIC" else "private_address"


def _address(draft: Draft, server: str, name: str) -> Any:
    if name != "public_address":
        return attribute(server, "first_address")
    if server in draft.public:
        return attribute(draft.public[server], "floating_ip_address")
    return attribute(server, "accessIPv4")


def _of_each(
    draft: Draft, node: Node, values: list[Any], path: list[Any], view: "View"
) -> tuple[Any, list[Any]]:
    """One value for each instance. An operation gets its own host's, and an index picks one."""
    if path and type(path[0]) is int:
        return values or None, path
    servers = servers_of(draft, node)
    if view.needs and view.server in servers and has_many(draft, node):
        view.needs.own_host = True
        return values[servers.index(view.server) % len(values)], path
    draft.shapes.spend(len(values), node.place)
    return values[0] if len(values) == 1 else values, path
