"""Neutron's routers, in a VPC.

A router is an internet gateway. Its interface on a subnet is a route table for that subnet, with a
default route to the gateway for as long as the router has a way out.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from nodes.drivers.aws.account import Account
from nodes.drivers.aws.api import Item
from nodes.drivers.aws.ec2 import GATEWAY, SUBNET, TABLE, Ec2
from nodes.drivers.aws.errors import unless, unless_absent
from nodes.drivers.aws.handlers import Link, Tagged
from nodes.drivers.aws.routing import association_with, attached_to, route_to
from nodes.drivers.aws.tags import PREFIX, tags_of
from nodes.drivers.contract import DriverError, Marker, Thing
from nodes.drivers.kinds import Router, RouterGateway, RouterInterface

ROUTER = f"{PREFIX}router"
"""On a gateway that is a router: its external network, or nothing."""
WAY_OUT = f"{PREFIX}way-out"
"""On the same: the external network that a `RouterGateway` gave it."""
INTERFACE_OF = f"{PREFIX}interface-of"
ANYWHERE = "0.0.0.0/0"


def detach(ec2: Ec2, gateway: Item) -> None:
    for network in attached_to(gateway):
        with unless_absent("Gateway.NotAttached"):
            ec2("detach_internet_gateway", InternetGatewayId=gateway[GATEWAY.id], VpcId=network)


def _interfaces(ec2: Ec2, router_id: str) -> list[Item]:
    return ec2.where(TABLE, {f"tag:{INTERFACE_OF}": router_id})


def _leads_out(tags: Mapping[str, str]) -> bool:
    return bool(tags.get(ROUTER) or tags.get(WAY_OUT))


def _route(ec2: Ec2, table: Item, router_id: str, leads_out: bool) -> None:
    request = {"RouteTableId": table[TABLE.id], "DestinationCidrBlock": ANYWHERE}
    if leads_out and not route_to(table, ANYWHERE):
        with unless("RouteAlreadyExists"):
            ec2("create_route", GatewayId=router_id, **request)
    elif not leads_out and route_to(table, ANYWHERE):
        with unless_absent():
            ec2("delete_route", **request)


def _set_way_out(account: Account, router_id: str, key: str, external: str) -> None:
    """The tag changes last, so that work which is cut short is done again."""
    with account.lock(router_id):
        tags = tags_of(account.ec2.need(GATEWAY, router_id)) | {key: external}
        for table in _interfaces(account.ec2, router_id):
            _route(account.ec2, table, router_id, _leads_out(tags))
        account.ec2.retag(router_id, {}, {key: external})


class Routers(Tagged[Router]):
    sort = GATEWAY
    honours = updatable = frozenset({"name", "external", "translates", "tags"})
    note = (
        "On AWS a router is an internet gateway. It serves one network, whose subnets reach each "
        "other even without it, and only a server with a public address gets out through it."
    )

    def start(self, spec: Router, marker: Marker) -> str:
        tags = self.marked(spec, marker, {ROUTER: spec.external or ""})
        made = self.ec2("create_internet_gateway", TagSpecifications=tags)
        return str(made["InternetGateway"][GATEWAY.id])

    def change(self, item: Item, spec: Router) -> None:
        _set_way_out(self.account, item[GATEWAY.id], ROUTER, spec.external or "")

    def remove(self, thing_id: str) -> None:
        if gateway := self.ec2.get(GATEWAY, thing_id):
            detach(self.ec2, gateway)
        self.ec2("delete_internet_gateway", InternetGatewayId=thing_id)


class RouterGateways(Link[RouterGateway]):
    sort = GATEWAY
    honours = frozenset({"router", "external"})

    def ends(self, spec: RouterGateway) -> Sequence[str]:
        return spec.router, spec.external

    def join(self, spec: RouterGateway) -> None:
        _set_way_out(self.account, spec.router, WAY_OUT, spec.external)

    def shown(self, item: Item, ends: Sequence[str]) -> Thing | None:
        joined = tags_of(item).get(WAY_OUT) == ends[1]
        return Thing("", actual={"external": ends[1]}) if joined else None

    def part(self, item: Item, ends: Sequence[str]) -> None:
        _set_way_out(self.account, ends[0], WAY_OUT, "")


class RouterInterfaces(Tagged[RouterInterface]):
    sort = TABLE
    honours = frozenset({"router", "subnet"})
    updatable = frozenset()

    def start(self, spec: RouterInterface, marker: Marker) -> str:
        network = self.ec2.need(SUBNET, str(spec.subnet))["VpcId"]
        with self.account.lock(spec.router):
            self._attach(spec.router, network)
            made = self.ec2(
                "create_route_table",
                VpcId=network,
                ClientToken=marker.attempt,
                TagSpecifications=self.marked(spec, marker, {INTERFACE_OF: spec.router}),
            )
        return str(made["RouteTable"][TABLE.id])

    def _attach(self, router_id: str, network: str) -> None:
        gateway = self.ec2.need(GATEWAY, router_id)
        if network in attached_to(gateway):
            return
        if any(table["VpcId"] != network for table in _interfaces(self.ec2, router_id)):
            raise DriverError(
                "On AWS a router cannot join two networks. Put the subnets on one network, or "
                "if the network is being replaced, rename the router's resource to replace it too."
            )
        if self.ec2.where(GATEWAY, {"attachment.vpc-id": network}):
            raise DriverError(f"On AWS a network has one router, and {network} has another.")
        detach(self.ec2, gateway)
        self.ec2("attach_internet_gateway", InternetGatewayId=router_id, VpcId=network)

    def finisher(self, spec: RouterInterface) -> Callable[[Item], object]:
        return partial(self._connect, spec)

    def _connect(self, spec: RouterInterface, table: Item) -> None:
        with self.account.lock(spec.router):
            leads_out = _leads_out(tags_of(self.ec2.need(GATEWAY, spec.router)))
            _route(self.ec2, table, spec.router, leads_out)
        if not association_with(table, str(spec.subnet)):
            self.ec2("associate_route_table", RouteTableId=table[TABLE.id], SubnetId=spec.subnet)

    def add_details(self, items: Sequence[Item]) -> None:
        routers = self.ec2.by_id(GATEWAY, (tags_of(item).get(INTERFACE_OF, "") for item in items))
        for item in items:
            item["Router"] = routers.get(tags_of(item).get(INTERFACE_OF, ""), {})

    def actual(self, item: Item) -> Mapping[str, Any]:
        subnets = [each["SubnetId"] for each in item["Associations"] if "SubnetId" in each]
        router, route = item["Router"], route_to(item, ANYWHERE) or {}
        cut = _leads_out(tags_of(router)) and route.get("GatewayId") != router[GATEWAY.id]
        return {"subnet": " ".join(subnets), "router": "" if cut else router.get(GATEWAY.id, "")}

    def remove(self, thing_id: str) -> None:
        for each in (self.ec2.get(TABLE, thing_id) or {}).get("Associations", ()):
            with unless_absent():
                self.ec2("disassociate_route_table", AssociationId=each["RouteTableAssociationId"])
        self.ec2("delete_route_table", RouteTableId=thing_id)
