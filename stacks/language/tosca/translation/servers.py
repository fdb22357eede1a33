"""Compute nodes: their count, their servers, the ports that are open and public addresses."""

from collections.abc import Iterator
from typing import Any, Final

from stacks.language.tosca.topology.model import ENDPOINT, NETWORK, Entity, Node
from stacks.language.tosca.translation import machines, networks
from stacks.language.tosca.translation.functions import Functions
from stacks.language.tosca.translation.sheet import Call, bare, present, resource_id
from stacks.language.tosca.written import Written
from stacks.language.values import UNKNOWN, is_known

_NOVA_PROPERTIES: Final = (
    "admin_pass", "availability_zone", "block_device_mapping", "block_device_mapping_v2",
    "config_drive", "diskConfig", "flavor_update_policy", "image_update_policy", "key_name",
    "metadata", "name", "networks", "personality", "reservation_id", "scheduler_hints",
    "security_groups", "software_config_transport", "user_data", "user_data_format",
    "user_data_update_policy",
)  # fmt: skip
"""A type that is derived from Compute may have these, and they are passed on."""
_PRIVATE_RANGES: Final = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")
_COUNTS: Final = ("count", "default_instances", "min_instances")


def count_of(functions: Functions, node: Node) -> int:
    scalable, draft = node.capabilities["scalable"], functions.draft
    numbers = {key: functions.number(node, scalable, key) for key in (*_COUNTS, "max_instances")}
    count = next((numbers[key] for key in _COUNTS if numbers[key] is not None), 1)
    low, high = numbers["min_instances"], numbers["max_instances"]
    if count != 1 or high != 1 or any(each.is_call for each in scalable.given.values()):
        draft.scalable.add(node)
    if count is UNKNOWN:
        return 1
    low = low if "min_instances" in scalable.given and type(low) is int else 0
    high = high if "max_instances" in scalable.given and type(high) is int else count
    if not max(low, 0) <= count <= high:
        message = "The count must be from min_instances to max_instances, and not below 0."
        draft.shapes.error(scalable.place, message)
        return 1
    return int(count)


def _endpoints(guests: list[Node]) -> list[tuple[Node, Entity]]:
    return [
        (guest, each)
        for guest in guests
        for each in guest.capabilities.values()
        if each.type.is_a(ENDPOINT)
    ]


def name_public_addresses(functions: Functions, node: Node, guests: list[Node]) -> None:
    """`guests` are all that it hosts, and itself."""
    draft = functions.draft
    public = {
        each
        for guest, each in _endpoints(guests)
        if str(functions.known(guest, each, "network_name")).upper() == "PUBLIC"
    }
    draft.public_endpoints |= public
    for server in draft.copies[node] if public else ():
        draft.public[server] = draft.for_endpoints[server] = draft.fresh(f"{server}_public_address")


def add_servers(functions: Functions, node: Node, guests: list[Node]) -> None:
    draft = functions.draft
    properties = present(
        flavor=machines.flavor(functions, node),
        image=machines.image(functions, node),
        user_data_format="SOFTWARE_CONFIG",
        key_name=_key_name(functions),
    )
    properties |= present(
        **{key: functions.of(node, key) for key in _NOVA_PROPERTIES if key in node.properties}
    )
    endpoints = _endpoints(guests)
    public = next((each for _, each in endpoints if each in draft.public_endpoints), None)
    groups = _security_groups(functions, node, endpoints, has_public=public is not None)
    ports = networks.ports_of(functions, node)
    for index, name in enumerate(draft.copies[node]):
        own = draft.add(name, "OS::Nova::Server", node, dict(properties)).properties
        holders = [draft.sheet.resources[draft.copies[port][index]].properties for port in ports]
        if ports:
            own["networks"] = [{"port": draft.reference(port, index)} for port in ports]
        for holder in (holders or [own]) if groups else ():
            holder["security_groups"] = _with_groups(holder.get("security_groups"), groups)
        if public:
            _add_public_address(functions, node, index, public, ports)


def _with_groups(given: Written | None, groups: list[Call]) -> Any:
    own = bare(given) or "default"
    if type(own) is Call:
        return Call(list_concat=[given, groups])
    return [*(own if type(own) is list else [own]), *groups]


def _key_name(functions: Functions) -> Any:
    draft = functions.draft
    if declared := draft.topology.inputs.get("key_name"):
        return (
            None
            if declared.optional and draft.inputs["key_name"] == ""
            else Call(get_param="key_name")
        )
    name, chosen = draft.choice(None, "key")
    return draft.ask(name, chosen) if chosen else None


def _add_public_address(
    functions: Functions, node: Node, index: int, endpoint: Entity, ports: list[Node]
) -> None:
    draft = functions.draft
    server = draft.sheet.resources[draft.copies[node][index]]
    name, chosen = draft.choice(None, "external")
    external = Written(draft.ask(name, chosen) if chosen else "public", endpoint.place)
    address = draft.for_endpoints[server.name]
    made = draft.add(address, "OS::Neutron::FloatingIP", node, {"floating_network": external})
    if ports:
        made.properties["port_id"] = draft.reference(ports[0], index)
        for network in ports[0].targets(NETWORK):
            made.depends_on += networks.way_out(draft, network, external)
        return
    given = bare(server.properties.get("networks")) or [{"allocate_network": "auto"}]
    if type(given) is not list or type(given[0]) is not dict:
        message = 'With a public endpoint, "networks" must be written out as a list of maps.'
        draft.shapes.unsupported(node.properties["networks"].place, message)
        return
    first, *rest = given
    server.properties["networks"] = [first | {"floating_ip": resource_id(address)}, *rest]


def _security_groups(
    functions: Functions, node: Node, endpoints: list[tuple[Node, Entity]], has_public: bool
) -> list[Call]:
    """A private endpoint must stay closed at the public address that another one brings."""
    draft = functions.draft
    private: list[dict[str, str]] = [{"remote_ip_prefix": each} for each in _PRIVATE_RANGES]
    if has_public:
        private = [{"remote_mode": "remote_group_id", "remote_group_id": "default"}]
    everyone = [{"remote_ip_prefix": "0.0.0.0/0"}]
    rules = [
        Written(rule if "remote_ip_prefix" in rule else rule | remote, endpoint.place)
        for guest, endpoint in endpoints
        for rule in _rules(functions, guest, endpoint)
        for remote in (everyone if endpoint in draft.public_endpoints else private)
    ]
    if not rules:
        return []
    name = draft.fresh(f"{node.name}_security_group")
    draft.add(name, "OS::Neutron::SecurityGroup", node, {"rules": rules})
    return [resource_id(name)]


def _rules(functions: Functions, node: Node, endpoint: Entity) -> Iterator[dict[str, Any]]:
    """A rule of which any part is not known is left out, since it would admit too much."""
    if "port" not in endpoint.properties and "ports" not in endpoint.properties:
        return
    protocol = functions.known(node, endpoint, "protocol")
    if (port := functions.of(node, "port", endpoint)) and protocol is not UNKNOWN:
        if functions.known(node, endpoint, "port", quiet=True) is UNKNOWN and not functions.lacking:
            # A port that turns out null would mean every port. This function fails on one.
            checked = Call(str_replace_vstrict={"template": "port", "params": {"port": port}})
            port = Written(checked, port.place)
        yield _rule(protocol, port, port)
    listed = functions.known(node, endpoint, "ports")
    for given in listed.values() if type(listed) is dict else ():
        if type(given) is not dict or not is_known(spec := {"protocol": protocol} | given):
            continue
        span = spec.get("target_range") or spec.get("source_range")
        single = spec.get("target") or spec.get("source")
        low, high = span if type(span) is list and len(span) == 2 else (single, single)
        if low is not None:
            # Types in wide use add remote_cidr to PortSpec.
            only = present(remote_ip_prefix=spec.get("remote_cidr"))
            yield _rule(spec["protocol"], low, high) | only


def _rule(protocol: Any, low: Any, high: Any) -> dict[str, Any]:
    """An endpoint may name an application's protocol, such as http, and those run over TCP."""
    word = str(protocol).lower()
    if word in ("icmp", "igmp"):
        return {"protocol": word}
    word = word if word in ("udp", "sctp") else "tcp"
    return {"protocol": word, "port_range_min": low, "port_range_max": high}
