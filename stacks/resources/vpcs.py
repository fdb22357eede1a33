"""EC2's virtual networks and subnets."""

from typing import Final

from nodes.drivers.kinds import Network, Subnet
from stacks.language.schema import Schema
from stacks.resources.base import MAIN, Answer, Instance, Parts, Type
from stacks.resources.declare import flag, harmless, needed, only, text, unsupported, zone_of
from stacks.resources.ranges import range_of
from stacks.resources.tags import AWS_TAGS, aws_name, aws_tags

_NO_IPAM: Final = unsupported(
    "Give the range as CidrBlock.", Ipv4IpamPoolId="string", Ipv4NetmaskLength="integer"
)
NO_IPV6: Final = "A VPC has IPv4 addresses only."


class AwsVpc(Type):
    kind = Network
    schema = Schema(
        "A virtual network whose subnets all reach each other. A reference gives its id.",
        {
            "CidrBlock": text("The range that holds its subnets.", replaces=True),
            "EnableDnsSupport": flag("Whether the provider resolves names for it.", default=True),
            "EnableDnsHostnames": flag("Whether its instances get DNS names.", default=False),
            "InstanceTenancy": text(
                "Only default is supported.", choices=("default", "dedicated", "host")
            ),
            "Tags": AWS_TAGS,
            **_NO_IPAM,
            **unsupported("It needs a service that only AWS has.", VpcEncryptionControl="map"),
        },
        {
            "VpcId": "Its id.",
            "CidrBlock": "Its range.",
            "DefaultSecurityGroup": "The id of its `default` group, or else that name.",
            "Ipv6CidrBlocks": "An empty list.",
        },
        frozenset({"CidrBlockAssociations", "DefaultNetworkAcl"}),
    )
    sources = {
        "name": "Tags",
        "cidr": "CidrBlock",
        "routed": "CidrBlock",
        "dns": "EnableDnsSupport",
        "dns_hostnames": "EnableDnsHostnames",
        "tags": "Tags",
    }

    def check(self, it: Instance) -> None:
        only(it, "InstanceTenancy", "default", "There is no dedicated hardware.")

    def parts(self, it: Instance) -> Parts:
        network = Network(
            name=aws_name(it),
            cidr=range_of("CidrBlock", needed(it, "CidrBlock"), 4),
            routed=True,
            dns=it.properties["EnableDnsSupport"],
            dns_hostnames=it.properties["EnableDnsHostnames"],
            tags=aws_tags(it),
        )
        yield MAIN, network

    def answer(self, it: Instance) -> Answer:
        vpc_id, spec, facts = it.main
        return vpc_id, {
            "VpcId": vpc_id,
            "CidrBlock": spec.get("cidr"),
            "DefaultSecurityGroup": facts.get("default_group", "default"),
            "Ipv6CidrBlocks": [],
        }


class AwsSubnet(Type):
    kind = Subnet
    schema = Schema(
        "A part of a VPC's range. A reference gives its id.",
        {
            "VpcId": text("Its VPC.", required=True, replaces=True, names="network"),
            "CidrBlock": text("Its range.", replaces=True),
            "AvailabilityZone": text("Where its instances run.", replaces=True),
            "MapPublicIpOnLaunch": flag("Whether instances get a public address.", default=False),
            "Tags": AWS_TAGS,
            "AssignIpv6AddressOnCreation": flag("Only false is supported."),
            "EnableDns64": flag("Only false is supported."),
            "Ipv6Native": flag("Only false is supported."),
            **harmless("The provider chooses host names.", PrivateDnsNameOptionsOnLaunch="map"),
            **_NO_IPAM,
            **unsupported(
                NO_IPV6,
                Ipv6CidrBlock="string",
                Ipv6IpamPoolId="string",
                Ipv6NetmaskLength="integer",
            ),
            **unsupported(
                "A subnet is placed by AvailabilityZone alone.",
                AvailabilityZoneId="string",
                EnableLniAtDeviceIndex="integer",
                OutpostArn="string",
            ),
        },
        {
            "SubnetId": "Its id.",
            "VpcId": "The id of its VPC.",
            "CidrBlock": "Its range.",
            "AvailabilityZone": "Where its instances run.",
            "Ipv6CidrBlocks": "An empty list.",
        },
        frozenset(
            {"AvailabilityZoneId", "BlockPublicAccessStates", "NetworkAclAssociationId"}
            | {"OutpostArn"}
        ),
    )
    sources = {
        "name": "Tags",
        "network": "VpcId",
        "cidr": "CidrBlock",
        "public": "MapPublicIpOnLaunch",
        "zone": "AvailabilityZone",
        "tags": "Tags",
    }

    def check(self, it: Instance) -> None:
        for name in ("AssignIpv6AddressOnCreation", "EnableDns64", "Ipv6Native"):
            only(it, name, False, NO_IPV6)

    def parts(self, it: Instance) -> Parts:
        subnet = Subnet(
            name=aws_name(it),
            network=it.properties["VpcId"],
            cidr=range_of("CidrBlock", needed(it, "CidrBlock"), 4),
            public=it.properties["MapPublicIpOnLaunch"],
            zone=it.properties.get("AvailabilityZone") or None,
            tags=aws_tags(it),
        )
        yield MAIN, subnet

    def answer(self, it: Instance) -> Answer:
        subnet_id, spec, _ = it.main
        return subnet_id, {
            "SubnetId": subnet_id,
            "VpcId": spec.get("network"),
            "CidrBlock": spec.get("cidr"),
            "AvailabilityZone": zone_of(it),
            "Ipv6CidrBlocks": [],
        }
