"""Gateways, route tables and routes, as CloudFormation declares them."""

from collections.abc import Mapping, Sequence
from ipaddress import ip_network

from nodes.drivers.aws.api import Item
from nodes.drivers.aws.ec2 import GATEWAY, NAT, TABLE
from nodes.drivers.aws.handlers import Link, Tagged
from nodes.drivers.contract import Marker, State, Thing
from nodes.drivers.kinds import (
    GatewayAttachment,
    InternetGateway,
    NatGateway,
    Route,
    RouteTable,
    RouteTableAssociation,
)

TARGETS = {
    "internet_gateway": "GatewayId",
    "nat_gateway": "NatGatewayId",
    "server": "InstanceId",
    "port": "NetworkInterfaceId",
    "peering": "VpcPeeringConnectionId",
}


def attached_to(gateway: Item) -> list[str]:
    return [each["VpcId"] for each in gateway.get("Attachments", ()) if each["State"] != "detached"]


def route_to(table: Item, destination: str) -> Item | None:
    field = _destination_field(destination)
    return next((each for each in table["Routes"] if each.get(field) == destination), None)


def association_with(table: Item, subnet: str) -> Item | None:
    live = (a for a in table.get("Associations", ()) if _association_state(a) != "disassociated")
    return next((each for each in live if each.get("SubnetId") == subnet), None)


def _association_state(association: Item) -> str:
    return str(association.get("AssociationState", {}).get("State", "associated"))


def _destination_field(destination: str) -> str:
    return "DestinationIpv6CidrBlock" if ":" in destination else "DestinationCidrBlock"


class InternetGateways(Tagged[InternetGateway]):
    sort = GATEWAY
    honours = frozenset({"name", "tags"})

    def start(self, spec: InternetGateway, marker: Marker) -> str:
        made = self.ec2("create_internet_gateway", TagSpecifications=self.marked(spec, marker))
        return str(made["InternetGateway"][GATEWAY.id])

    def remove(self, thing_id: str) -> None:
        self.ec2("delete_internet_gateway", InternetGatewayId=thing_id)


class GatewayAttachments(Link[GatewayAttachment]):
    sort = GATEWAY
    honours = frozenset({"gateway", "network"})

    def ends(self, spec: GatewayAttachment) -> Sequence[str]:
        return spec.gateway, spec.network

    def join(self, spec: GatewayAttachment) -> None:
        self.ec2("attach_internet_gateway", InternetGatewayId=spec.gateway, VpcId=spec.network)

    def shown(self, item: Item, ends: Sequence[str]) -> Thing | None:
        return Thing("", actual={"network": ends[1]}) if ends[1] in attached_to(item) else None

    def part(self, item: Item, ends: Sequence[str]) -> None:
        self.ec2("detach_internet_gateway", InternetGatewayId=ends[0], VpcId=ends[1])


class NatGateways(Tagged[NatGateway]):
    sort = NAT
    honours = frozenset({"name", "subnet", "address", "tags"})

    def start(self, spec: NatGateway, marker: Marker) -> str:
        made = self.ec2(
            "create_nat_gateway",
            SubnetId=spec.subnet,
            AllocationId=spec.address,
            ClientToken=marker.attempt,
            TagSpecifications=self.marked(spec, marker),
        )
        return str(made["NatGateway"][NAT.id])

    def remove(self, thing_id: str) -> None:
        self.ec2("delete_nat_gateway", NatGatewayId=thing_id)


class RouteTables(Tagged[RouteTable]):
    sort = TABLE
    honours = frozenset({"name", "network", "tags"})

    def start(self, spec: RouteTable, marker: Marker) -> str:
        made = self.ec2(
            "create_route_table",
            VpcId=spec.network,
            ClientToken=marker.attempt,
            TagSpecifications=self.marked(spec, marker),
        )
        return str(made["RouteTable"][TABLE.id])

    def remove(self, thing_id: str) -> None:
        self.ec2("delete_route_table", RouteTableId=thing_id)


class Routes(Link[Route]):
    sort = TABLE
    honours = frozenset({"table", "destination", "via", "target"})
    updatable = frozenset({"target"})

    def ends(self, spec: Route) -> Sequence[str]:
        return spec.table, str(ip_network(spec.destination, strict=False)), spec.via

    def join(self, spec: Route) -> None:
        self.ec2("create_route", **self._request(spec))

    def update(self, thing_id: str, spec: Route) -> Thing:
        self.ec2("replace_route", **self._request(spec))
        return Thing(thing_id, State.PENDING)

    def shown(self, item: Item, ends: Sequence[str]) -> Thing | None:
        if not (route := route_to(item, ends[1])):
            return None
        return Thing("", actual={"target": route.get(TARGETS[ends[2]], "another")})

    def part(self, item: Item, ends: Sequence[str]) -> None:
        self.ec2("delete_route", RouteTableId=ends[0], **{_destination_field(ends[1]): ends[1]})

    def _request(self, spec: Route) -> Mapping[str, str]:
        table, destination, via = self.ends(spec)
        field = _destination_field(destination)
        return {"RouteTableId": table, field: destination, TARGETS[via]: spec.target}


class RouteTableAssociations(Link[RouteTableAssociation]):
    sort = TABLE
    honours = frozenset({"table", "subnet"})

    def ends(self, spec: RouteTableAssociation) -> Sequence[str]:
        return spec.table, spec.subnet

    def join(self, spec: RouteTableAssociation) -> None:
        self.ec2("associate_route_table", RouteTableId=spec.table, SubnetId=spec.subnet)

    def shown(self, item: Item, ends: Sequence[str]) -> Thing | None:
        if not (association := association_with(item, ends[1])):
            return None
        states = {"associated": State.READY, "failed": State.FAILED}
        state = states.get(_association_state(association), State.PENDING)
        return Thing("", state, actual={"subnet": ends[1]})

    def part(self, item: Item, ends: Sequence[str]) -> None:
        if association := association_with(item, ends[1]):
            self.ec2(
                "disassociate_route_table", AssociationId=association["RouteTableAssociationId"]
            )
