"""EC2's gateways, and the route tables that lead to them."""

from typing import Final

from nodes.drivers.kinds import (
    GatewayAttachment,
    InternetGateway,
    NatGateway,
    PublicAddress,
    Route,
    RouteTable,
    RouteTableAssociation,
)
from stacks.language.schema import Schema
from stacks.resources.base import MAIN, Answer, Instance, Parts, Type
from stacks.resources.declare import Link, harmless, id_of, needed, only, text, unsupported
from stacks.resources.ranges import range_of
from stacks.resources.tags import AWS_TAGS, aws_name, aws_tags
from stacks.resources.vpcs import NO_IPV6

_VIA: Final = {
    "GatewayId": "internet_gateway",
    "NatGatewayId": "nat_gateway",
    "InstanceId": "server",
    "NetworkInterfaceId": "port",
    "VpcPeeringConnectionId": "peering",
}


class AwsInternetGateway(Type):
    kind = InternetGateway
    schema = Schema(
        "A VPC's way to and from the outside. A reference gives its id.",
        {"Tags": AWS_TAGS},
        {"InternetGatewayId": "Its id."},
    )
    sources = {"name": "Tags", "tags": "Tags"}

    def parts(self, it: Instance) -> Parts:
        yield MAIN, InternetGateway(name=aws_name(it), tags=aws_tags(it))

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"InternetGatewayId": it.main.id}


class AwsGatewayAttachment(Type):
    kind = GatewayAttachment
    schema = Schema(
        "Attaches an internet gateway to a VPC.",
        {
            "VpcId": text("The VPC.", required=True, replaces=True, names="network"),
            "InternetGatewayId": text("The gateway."),
            **unsupported("There are no VPN gateways.", VpnGatewayId="string"),
        },
        {"AttachmentType": "`IGW`."},
    )
    sources = {"network": "VpcId", "gateway": "InternetGatewayId"}

    def parts(self, it: Instance) -> Parts:
        gateway = needed(it, "InternetGatewayId")
        yield MAIN, GatewayAttachment(gateway=gateway, network=it.properties["VpcId"])

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"AttachmentType": "IGW"}


class AwsNatGateway(Type):
    kind = NatGateway
    schema = Schema(
        "A way out for instances with no public address. A reference gives its id.",
        {
            "SubnetId": text("The public subnet that it is on.", replaces=True, names="subnet"),
            "AllocationId": text("Its public address, by id.", replaces=True),
            "Tags": AWS_TAGS,
            "ConnectivityType": text("Only public is supported.", choices=("public", "private")),
            "AvailabilityMode": text("Only zonal is supported.", choices=("zonal", "regional")),
            **harmless("It has no second address to drain.", MaxDrainDurationSeconds="integer"),
            **unsupported(
                "It is on one subnet, with one public address and a private one that it is given.",
                AvailabilityZoneAddresses="list",
                PrivateIpAddress="string",
                SecondaryAllocationIds="list",
                SecondaryPrivateIpAddressCount="integer",
                SecondaryPrivateIpAddresses="list",
                VpcId="string",
            ),
        },
        {"NatGatewayId": "Its id."},
        frozenset({"AutoProvisionZones", "AutoScalingIps", "EniId", "RouteTableId"}),
    )
    sources = {"name": "Tags", "subnet": "SubnetId", "address": "AllocationId", "tags": "Tags"}

    def check(self, it: Instance) -> None:
        only(it, "ConnectivityType", "public", "A NAT gateway leads to the outside.")
        only(it, "AvailabilityMode", "zonal", "A NAT gateway is on one subnet.")

    def parts(self, it: Instance) -> Parts:
        gateway = NatGateway(
            name=aws_name(it),
            subnet=needed(it, "SubnetId"),
            address=id_of(it, needed(it, "AllocationId"), PublicAddress),
            tags=aws_tags(it),
        )
        yield MAIN, gateway

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"NatGatewayId": it.main.id}


class AwsRouteTable(Type):
    kind = RouteTable
    schema = Schema(
        "Holds the routes of some subnets. A reference gives its id.",
        {
            "VpcId": text("Its VPC.", required=True, replaces=True, names="network"),
            "Tags": AWS_TAGS,
        },
        {"RouteTableId": "Its id."},
    )
    sources = {"name": "Tags", "network": "VpcId", "tags": "Tags"}

    def parts(self, it: Instance) -> Parts:
        yield MAIN, RouteTable(name=aws_name(it), network=it.properties["VpcId"], tags=aws_tags(it))

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"RouteTableId": it.main.id}


class AwsRoute(Type):
    kind = Route
    schema = Schema(
        "Says where traffic for a range goes. Give one target.",
        {
            "RouteTableId": text("Its route table.", required=True, replaces=True),
            "DestinationCidrBlock": text("The range.", replaces=True),
            "GatewayId": text("An internet gateway as the target."),
            "NatGatewayId": text("A NAT gateway as the target."),
            "InstanceId": text("An instance as the target."),
            "NetworkInterfaceId": text("An interface as the target."),
            "VpcPeeringConnectionId": text("A peering connection that exists, as the target."),
            **unsupported(
                NO_IPV6, DestinationIpv6CidrBlock="string", EgressOnlyInternetGatewayId="string"
            ),
            **unsupported(
                "It needs a service that only AWS has.",
                CarrierGatewayId="string",
                CoreNetworkArn="string",
                DestinationPrefixListId="string",
                LocalGatewayId="string",
                OdbNetworkArn="string",
                TransitGatewayId="string",
                VpcEndpointId="string",
            ),
        },
        {"CidrBlock": "The range."},
    )
    sources = {
        "table": "RouteTableId",
        "destination": "DestinationCidrBlock",
        "via": "GatewayId",
        "target": "GatewayId",
    }

    def parts(self, it: Instance) -> Parts:
        fields = {
            "table": it.properties["RouteTableId"],
            "destination": range_of("DestinationCidrBlock", needed(it, "DestinationCidrBlock"), 4),
            "target": needed(it, *_VIA),
            "via": next(via for name, via in _VIA.items() if it.properties.get(name)),
        }
        yield MAIN, Route.model_validate(fields)

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"CidrBlock": it.main.spec.get("destination")}


class AwsRouteTableAssociation(Link):
    kind = RouteTableAssociation
    schema = Schema(
        "Gives a subnet its route table.",
        {
            "RouteTableId": text("The route table.", required=True, replaces=True),
            "SubnetId": text("The subnet.", required=True, replaces=True, names="subnet"),
        },
        {"Id": "Its id."},
    )
    sources = {"table": "RouteTableId", "subnet": "SubnetId"}
