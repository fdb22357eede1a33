"""Neutron's routers, and what joins them to networks."""

from nodes.drivers.kinds import Router, RouterGateway, RouterInterface
from stacks.language.schema import Property, Schema
from stacks.resources import neutron
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type
from stacks.resources.declare import (
    SHOW,
    either,
    flag,
    harmless,
    needed,
    renamed,
    text,
    unsupported,
)
from stacks.resources.tags import neutron_tags


class NeutronRouter(Type):
    kind = Router
    schema = Schema(
        "Joins subnets to each other and to an external network. A reference gives its id.",
        {
            **neutron.COMMON,
            "external_gateway_info": Property(
                "map",
                "Its way out.",
                keys={
                    "network": text("The external network.", required=True, names="external"),
                    "enable_snat": flag("Whether nodes with no public address get out."),
                    **unsupported("The provider chooses its address.", external_fixed_ips="list"),
                },
            ),
            **neutron.ALWAYS_UP,
            **neutron.ANY_ZONE,
            **harmless(
                "The provider chooses how it is run.",
                distributed="boolean",
                ha="boolean",
                l3_agent_id="string",
                l3_agent_ids="list",
            ),
            **neutron.OWN_PROJECT,
        },
        {
            **neutron.STATE,
            "external_gateway_info": "A map with `network_id` and `enable_snat`, or null.",
            **neutron.SHOWN,
        },
        frozenset({"tenant_id"}),
    )
    sources = {
        "name": "name",
        "external": "external_gateway_info",
        "translates": "external_gateway_info",
        "tags": "tags",
    }

    def check(self, it: Instance) -> None:
        neutron.check_up(it)

    def parts(self, it: Instance) -> Parts:
        way_out = it.properties.get("external_gateway_info", {})
        router = Router(
            name=it.properties.get("name") or it.name,
            external=way_out.get("network") or None,
            translates=way_out.get("enable_snat", True),
            tags=neutron_tags(it),
        )
        yield MAIN, router

    def answer(self, it: Instance) -> Answer:
        spec = it.main.spec
        way_out = {"network_id": spec.get("external"), "enable_snat": spec.get("translates", True)}
        info = {"external_gateway_info": way_out if spec.get("external") else None}
        return neutron.shown(it, neutron.state_of(it) | info)


class NeutronRouterInterface(Type):
    kind = RouterInterface
    schema = Schema(
        "Joins a subnet to a router, at its gateway address or through a port.",
        {
            **renamed("router", "router_id", "The router, by id."),
            **renamed("subnet", "subnet_id", "The subnet.", names="subnet"),
            **renamed("port", "port_id", "A port, in place of a subnet."),
        },
        unsupported_attributes=SHOW,
    )
    sources = {"router": "router", "subnet": "subnet", "port": "port"}

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        subnet, port = either(given, "subnet", "subnet_id"), either(given, "port", "port_id")
        if bool(subnet) == bool(port):
            raise Invalid("subnet", "Give a subnet or a port, and not both.")
        router = needed(it, "router", "router_id")
        yield MAIN, RouterInterface(router=router, subnet=subnet, port=port)


class NeutronRouterGateway(Type):
    kind = RouterGateway
    schema = Schema(
        "Gives a router a way out, as its `external_gateway_info` would.",
        {
            "router_id": text("The router.", required=True, replaces=True),
            **renamed("network", "network_id", "The external network.", names="external"),
        },
        unsupported_attributes=SHOW,
    )
    sources = {"router": "router_id", "external": "network"}

    def parts(self, it: Instance) -> Parts:
        external = needed(it, "network", "network_id")
        yield MAIN, RouterGateway(router=it.properties["router_id"], external=external)
