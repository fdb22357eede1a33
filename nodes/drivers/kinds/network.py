"""Virtual networks, what routes between them, and public addresses.

There are two ways to route. A `Router` joins the subnets that have a `RouterInterface` on it, and
leads out through its external network. The subnets of a `routed` network all reach each other, and
one leads out if its `RouteTable` has a default `Route` to a gateway. A driver does both, by
whichever its provider has.
"""

from collections.abc import Iterable
from typing import Literal

from nodes.drivers.kinds.base import Record, Spec


class Network(Spec):
    kind = "network"
    hints = frozenset({"subnets_to_come"})

    name: str
    cidr: str | None = None
    """The range that holds its subnets, if the template gives one."""
    subnets_to_come: tuple[str, ...] = ()
    """With no `cidr`: the ranges of the subnets that were declared on it when it was made."""
    routed: bool = False
    dns: bool = True
    dns_hostnames: bool = False
    shared: bool = False
    port_security: bool = True
    tags: dict[str, str] = {}


class Pool(Record):
    start: str
    end: str


class HostRoute(Record):
    destination: str
    next_hop: str


class Subnet(Spec):
    kind = "subnet"
    names = {"network": "network"}
    refers = ("network",)

    name: str
    network: str
    cidr: str
    """IPv4 or IPv6."""
    gateway: str | None = None
    """None is the first address."""
    has_gateway: bool = True
    pools: tuple[Pool, ...] = ()
    """Where addresses are taken from. With none, all of it."""
    dhcp: bool = True
    dns_servers: tuple[str, ...] = ()
    host_routes: tuple[HostRoute, ...] = ()
    public: bool = False
    """Servers on it get a public address unless they say otherwise."""
    zone: str | None = None
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        return [f"the range {self.cidr} in {self.network}"]


class FixedAddress(Record):
    names = {"subnet": "subnet"}
    refers = ("subnet",)

    subnet: str | None = None
    address: str | None = None


class Port(Spec):
    kind = "port"
    names = {"network": "network"}
    refers = ("network", "addresses", "security_groups")

    name: str
    network: str | None = None
    """None where its first address names a subnet."""
    addresses: tuple[FixedAddress, ...] = ()
    """With none, it gets one from the network."""
    security_groups: tuple[str, ...] | None = None
    """None is the provider's `default` group."""
    port_security: bool | None = None
    """With False, no group applies, and it may send from any address."""
    checks_source: bool = True
    """With False, its groups apply, and it may send from any address."""
    other_addresses: tuple[str, ...] = ()
    """Addresses or ranges that it may also send from."""
    mac: str | None = None
    description: str = ""
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        fixed = (each for each in self.addresses if each.address)
        return [f"the address {each.address} on {each.subnet or self.network}" for each in fixed]


class Router(Spec):
    kind = "router"
    names = {"external": "external"}

    name: str
    external: str | None = None
    """None leaves it to a `RouterGateway`, if there is one."""
    translates: bool = True
    """Nodes without a public address get out through the router's."""
    tags: dict[str, str] = {}


class RouterInterface(Spec):
    kind = "router_interface"
    names = {"subnet": "subnet"}
    refers = ("router", "subnet", "port")
    is_link = True

    router: str
    subnet: str | None = None
    port: str | None = None

    def claims(self) -> Iterable[str]:
        return [f"the port {self.port}" if self.port else f"the gateway address of {self.subnet}"]


class RouterGateway(Spec):
    kind = "router_gateway"
    names = {"external": "external"}
    refers = ("router",)
    is_link = True

    router: str
    external: str

    def claims(self) -> Iterable[str]:
        return [f"the way out of {self.router}"]


class InternetGateway(Spec):
    kind = "internet_gateway"

    name: str
    tags: dict[str, str] = {}


class GatewayAttachment(Spec):
    kind = "gateway_attachment"
    names = {"network": "network"}
    refers = ("gateway", "network")
    is_link = True

    gateway: str
    network: str

    def claims(self) -> Iterable[str]:
        return [f"the gateway {self.gateway}", f"the way out of {self.network}"]


class NatGateway(Spec):
    kind = "nat_gateway"
    names = {"subnet": "subnet"}
    refers = ("subnet", "address")

    name: str
    subnet: str
    address: str
    """The id of a public address."""
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        return [f"the use of the address {self.address}"]


class RouteTable(Spec):
    kind = "route_table"
    names = {"network": "network"}
    refers = ("network",)

    name: str
    network: str
    tags: dict[str, str] = {}


class Route(Spec):
    kind = "route"
    refers = ("table", "target")
    is_link = True

    table: str
    destination: str
    via: Literal["internet_gateway", "nat_gateway", "server", "port", "peering"]
    target: str

    def claims(self) -> Iterable[str]:
        return [f"the route to {self.destination} in {self.table}"]


class RouteTableAssociation(Spec):
    kind = "route_table_association"
    names = {"subnet": "subnet"}
    refers = ("table", "subnet")
    is_link = True

    table: str
    subnet: str

    def claims(self) -> Iterable[str]:
        return [f"the routes of {self.subnet}"]


class PublicAddress(Spec):
    kind = "public_address"
    names = {"network": "external"}

    network: str | None = None
    """The external network to take it from. None is the provider's default."""
    address: str | None = None
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        return [f"the address {self.address}"] if self.address else []


class Association(Spec):
    """Points a public address at a server, or at one port."""

    kind = "association"
    refers = ("address", "server", "port")
    is_link = True

    address: str
    """The id of the public address, or the address itself."""
    server: str | None = None
    port: str | None = None
    private_address: str | None = None
    """Which of the port's addresses. None is the first."""

    def claims(self) -> Iterable[str]:
        yield f"the use of the address {self.address}"
        yield f"the public side of {self.port or self.server} {self.private_address or ''}".strip()
