"""Networks, ports and floating addresses."""

from typing import Any, Final

from stacks.language.tosca.topology.model import COMPUTE, NETWORK, PORT, Node
from stacks.language.tosca.translation.draft import Draft
from stacks.language.tosca.translation.functions import Functions
from stacks.language.tosca.translation.sheet import bare, present, resource_id

_NEUTRON_PROPERTIES: Final = (
    "name", "mac_address", "security_groups", "port_security_enabled", "allowed_address_pairs",
    "admin_state_up", "binding:vnic_type",
)  # fmt: skip
"""A type that is derived from Port may have these, and they are passed on."""


def name_network(functions: Functions, node: Node) -> None:
    """One with an id, or with a name but no addresses, exists already."""
    outside = functions.of(node, "network_id")
    if not (outside or functions.of(node, "cidr")):
        outside = functions.of(node, "network_name")
    if outside:
        functions.draft.existing[node] = outside
    else:
        functions.draft.name_copies(node, 1)


def add_network(functions: Functions, node: Node) -> None:
    draft = functions.draft
    keys = ("network_name", "cidr", "start_ip", "end_ip", "segmentation_id")
    name, cidr, start, end, segment = (functions.of(node, key) for key in keys)
    if node in draft.existing:
        return
    if not cidr:
        draft.shapes.unsupported(node.place, "Give a cidr, or the name or id of a network.")
    if bool(start) != bool(end):
        draft.shapes.error(node.place, "start_ip and end_ip go together.")
    specs = {
        "provider:segmentation_id": segment,
        "provider:network_type": functions.of(node, "network_type") or (segment and "vxlan"),
        "provider:physical_network": functions.of(node, "physical_network"),
    }
    (own,) = draft.copies[node]
    draft.add(
        own, "OS::Neutron::Net", node, present(name=name, value_specs=present(**specs) or None)
    )
    dhcp = functions.of(node, "dhcp_enabled")
    subnet = present(
        network=resource_id(own),
        ip_version=functions.of(node, "ip_version"),
        cidr=cidr,
        gateway_ip=functions.of(node, "gateway_ip"),
        allocation_pools=start and end and [{"start": start, "end": end}],
        enable_dhcp=None if bare(dhcp) is True else dhcp,
    )
    draft.subnets[node] = draft.add(
        draft.fresh(f"{own}_subnet"), "OS::Neutron::Subnet", node, subnet
    ).name


def way_out(draft: Draft, network: Node, external: Any) -> list[str]:
    """The router's interface, without which a network's ports can have no public address."""
    if network in draft.subnets and network not in draft.ways_out:
        gateway = {"external_gateway_info": {"network": external}}
        router = draft.add(
            draft.fresh(f"{network.name}_router"), "OS::Neutron::Router", network, gateway
        )
        ends = {"router": resource_id(router.name), "subnet": resource_id(draft.subnets[network])}
        name = draft.ways_out[network] = draft.fresh(f"{network.name}_router_interface")
        draft.add(name, "OS::Neutron::RouterInterface", network, ends)
    return [draft.ways_out[network]] if network in draft.ways_out else []


def add_port(functions: Functions, node: Node) -> None:
    """Each instance of its Compute gets one."""
    draft, linked = functions.draft, node.targets(NETWORK)
    if not linked and not node.unresolved:
        draft.shapes.unsupported(node.place, f'"{node.name}" needs a link to a network.')
    address = functions.of(node, "ip_address")
    if address and len(draft.copies[node]) > 1:
        draft.shapes.error(address.place, "Several instances cannot have the same address.")
    properties = present(
        network=draft.reference(linked[0]) if linked else None,
        fixed_ips=address and [{"ip_address": address}],
        **{key: functions.of(node, key) for key in _NEUTRON_PROPERTIES},
    )
    for name in draft.copies[node]:
        draft.add(name, "OS::Neutron::Port", node, dict(properties))


def ports_of(functions: Functions, compute: Node) -> list[Node]:
    """In the order of its interfaces."""

    def rank(port: Node) -> tuple[int, bool]:
        order = functions.number(port, port, "order")
        is_default = functions.known(port, port, "is_default") is True
        return order if type(order) is int else 0, not is_default

    bound = (link.source for link in compute.incoming if link.source.type.is_a(PORT))
    return sorted(
        (port for port in dict.fromkeys(bound) if port.targets(COMPUTE)[0] is compute), key=rank
    )


def note_floating_ip(functions: Functions, node: Node) -> None:
    """It is the public address of its port's server."""
    draft = functions.draft
    (name,) = draft.copies[node]
    for port in node.targets(PORT)[:1]:
        for compute in port.targets(COMPUTE)[:1]:
            draft.public |= dict.fromkeys(draft.copies[compute][:1], name)


def add_floating_ip(functions: Functions, node: Node) -> None:
    draft, ports = functions.draft, node.targets(PORT)
    keys = ("floating_network", "floating_ip_address", "port_id")
    properties = present(**{key: functions.of(node, key) for key in keys})
    made = draft.add(draft.copies[node][0], "OS::Neutron::FloatingIP", node, properties)
    for port in ports[:1]:
        properties["port_id"] = draft.reference(port)
        for network in port.targets(NETWORK):
            made.depends_on += way_out(draft, network, properties.get("floating_network"))
