"""Neutron's networks and subnets."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Any

from nodes.drivers.kinds import HostRoute, Network, Pool, Subnet
from stacks.language.schema import Property, Schema
from stacks.language.values import LATER, Value, revealed
from stacks.resources import neutron
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Made, Parts, Type
from stacks.resources.declare import (
    flag,
    harmless,
    integer,
    needed,
    records,
    renamed,
    text,
    texts,
    unsupported,
)
from stacks.resources.ranges import address_of, range_of, version_of
from stacks.resources.tags import neutron_tags


class NeutronNet(Type):
    kind = Network
    schema = Schema(
        "A virtual network. A reference gives its id.",
        {
            **neutron.COMMON,
            "shared": flag("Whether other projects may use it.", default=False),
            "port_security_enabled": flag("With false, no security group applies to its ports."),
            **neutron.ALWAYS_UP,
            **neutron.ANY_ZONE,
            **harmless("The provider chooses what serves DHCP.", dhcp_agent_ids="list"),
            **neutron.OWN_PROJECT,
            **neutron.NO_QOS,
            **unsupported("Stackyard manages no DNS.", dns_domain="string"),
        },
        {
            **neutron.STATE,
            "port_security_enabled": "Whether security groups apply to its ports.",
            "qos_policy_id": "Null.",
            **neutron.SHOWN,
        },
        frozenset({"l2_adjacency", "mtu", "segments", "subnets", "tenant_id"}),
    )
    sources = {
        "name": "name",
        "shared": "shared",
        "port_security": "port_security_enabled",
        "tags": "tags",
    }

    def check(self, it: Instance) -> None:
        neutron.check_up(it)

    def draw(self, it: Instance) -> dict[str, Value]:
        return {"subnets": sorted(set(_ranges_declared_on(it)))}

    def parts(self, it: Instance) -> Parts:
        network = Network(
            name=it.properties.get("name") or it.name,
            subnets_to_come=it.drawn.get("subnets", ()),
            shared=it.properties["shared"],
            port_security=it.properties.get("port_security_enabled", True),
            tags=neutron_tags(it),
        )
        yield MAIN, network

    def answer(self, it: Instance) -> Answer:
        attributes = {
            **neutron.state_of(it),
            "port_security_enabled": it.main.spec.get("port_security", True),
            "qos_policy_id": None,
        }
        return neutron.shown(it, attributes)


def _ranges_declared_on(it: Instance) -> Iterator[str]:
    for subnet in it.dependents("OS::Neutron::Subnet"):
        if isinstance(cidr := revealed(subnet.get("cidr")), str):
            with suppress(Invalid):  # The subnet says so in its own turn.
                yield range_of("cidr", cidr)


class NeutronSubnet(Type):
    kind = Subnet
    schema = Schema(
        "A range of addresses on a virtual network. A reference gives its id.",
        {
            **neutron.COMMON,
            **renamed("network", "network_id", "Its virtual network.", names="network"),
            "cidr": text("Its range.", replaces=True),
            "ip_version": integer(default=4, choices=(4, 6), replaces=True),
            # Text, but for null, which means something here.
            "gateway_ip": Property(
                "any", "The router's address. Null is none. Left out, it is the first."
            ),
            "allocation_pools": records(
                "Where addresses are taken from.",
                {"start": text(required=True), "end": text(required=True)},
            ),
            "enable_dhcp": flag("Whether nodes are told their addresses.", default=True),
            "dns_nameservers": texts("The name servers that nodes are told of."),
            "host_routes": records(
                "Routes that nodes are told of.",
                {"destination": text(required=True), "nexthop": text(required=True)},
            ),
            **unsupported("Give the range as `cidr`.", subnetpool="string", prefixlen="integer"),
            **unsupported(
                "The provider chooses how nodes learn IPv6 addresses.",
                ipv6_ra_mode="string",
                ipv6_address_mode="string",
            ),
            **unsupported("A network has one segment.", segment="string"),
            **neutron.OWN_PROJECT,
        },
        {
            "name": "Its name.",
            "network_id": "The id of its virtual network.",
            "cidr": "Its range.",
            "ip_version": "4 or 6.",
            "gateway_ip": "The router's address, or null.",
            "allocation_pools": "Where addresses are taken from.",
            "enable_dhcp": "Whether nodes are told their addresses.",
            "dns_nameservers": "The name servers.",
            "host_routes": "The routes.",
            **neutron.SHOWN,
        },
        frozenset({"tenant_id"}),
    )
    sources = {
        "name": "name",
        "network": "network",
        "cidr": "cidr",
        "gateway": "gateway_ip",
        "has_gateway": "gateway_ip",
        "pools": "allocation_pools",
        "dhcp": "enable_dhcp",
        "dns_servers": "dns_nameservers",
        "host_routes": "host_routes",
        "tags": "tags",
    }

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        cidr = range_of("cidr", needed(it, "cidr"), given["ip_version"])
        gateway = given.get("gateway_ip")
        subnet = Subnet(
            name=given.get("name") or it.name,
            network=needed(it, "network", "network_id"),
            cidr=cidr,
            gateway=address_of("gateway_ip", str(gateway)) if gateway else None,
            has_gateway=bool(gateway) or "gateway_ip" not in given,
            pools=tuple(_pool(each, cidr) for each in given.get("allocation_pools", ())),
            dhcp=given["enable_dhcp"],
            dns_servers=tuple(
                address_of("dns_nameservers", each.strip())
                for each in given.get("dns_nameservers", ())
                if each
            ),
            host_routes=tuple(map(_host_route, given.get("host_routes", ()))),
            tags=neutron_tags(it),
        )
        yield MAIN, subnet

    def answer(self, it: Instance) -> Answer:
        return neutron.shown(it, subnet_record(it.main))


def _pool(given: Mapping[str, str], cidr: str) -> Pool:
    start, end = (address_of("allocation_pools", given[key], cidr) for key in ("start", "end"))
    if LATER not in (start, end, cidr) and int(ip_address(start)) > int(ip_address(end)):
        raise Invalid("allocation_pools", f"The pool from {start} to {end} runs backwards.")
    return Pool(start=start, end=end)


def _host_route(given: Mapping[str, str]) -> HostRoute:
    return HostRoute(
        destination=range_of("host_routes", given["destination"]),
        next_hop=address_of("host_routes", given["nexthop"]),
    )


def subnet_record(subnet: Made) -> dict[str, Any]:
    """As Neutron describes it."""
    _, spec, facts = subnet
    cidr = spec.get("cidr", "")
    gateway = spec.get("gateway") or facts.get("gateway")
    pools = spec.get("pools", [])
    if cidr == LATER:
        gateway, pools = gateway or LATER, pools or LATER
    elif cidr:
        if spec.get("has_gateway", True):
            gateway = gateway or str(next(iter(ip_network(cidr).hosts())))
        pools = pools or _all_but(gateway, cidr)
    return {
        "name": spec.get("name"),
        "network_id": facts.get("network") or spec.get("network"),
        "cidr": cidr,
        "ip_version": version_of(cidr),
        "gateway_ip": gateway if spec.get("has_gateway", True) else None,
        "allocation_pools": pools,
        "enable_dhcp": spec.get("dhcp", True),
        "dns_nameservers": spec.get("dns_servers", []),
        "host_routes": [
            {"destination": each["destination"], "nexthop": each["next_hop"]}
            for each in spec.get("host_routes", ())
        ],
    }


def _all_but(gateway: str | None, cidr: str) -> list[dict[str, str]]:
    network = ip_network(cidr)
    first, last = 1, network.num_addresses - (2 if network.version == 4 else 1)
    spans = [(first, last)]
    if gateway and gateway != LATER and ip_address(gateway) in network:
        place = int(ip_address(gateway)) - int(network[0])
        spans = [(first, place - 1), (place + 1, last)]
    return [{"start": str(network[a]), "end": str(network[b])} for a, b in spans if a <= b]
