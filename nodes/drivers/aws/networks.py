"""VPCs, their subnets and their network interfaces."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from ipaddress import IPv4Network
from typing import Any

from nodes.drivers.aws.account import ipv4_range
from nodes.drivers.aws.api import Item, patiently
from nodes.drivers.aws.ec2 import GATEWAY, GROUP, INTERFACE, SUBNET, VPC
from nodes.drivers.aws.errors import not_yet
from nodes.drivers.aws.groups import as_asked, member_tags
from nodes.drivers.aws.handlers import Tagged
from nodes.drivers.aws.routers import ROUTER, detach
from nodes.drivers.aws.tags import PREFIX, tags_of
from nodes.drivers.contract import DriverError, Facts, Marker, Objection
from nodes.drivers.kinds import FixedAddress, Network, Port, Subnet

GROWS = f"{PREFIX}grows"
"""On a VPC whose template gave no range, so that it takes the ranges that its subnets need."""
WIDEST, NARROWEST = 16, 28
USUAL_RANGE = IPv4Network("10.0.0.0/16")
DNS = {"dns": "EnableDnsSupport", "dns_hostnames": "EnableDnsHostnames"}


def _block_for(subnet: IPv4Network) -> IPv4Network:
    return subnet.supernet(new_prefix=min(WIDEST, subnet.prefixlen))


def _range_faults(cidr: str | None) -> Iterable[Objection]:
    block = ipv4_range(cidr)
    if cidr and not (block and WIDEST <= block.prefixlen <= NARROWEST):
        sizes = f"between /{WIDEST} and /{NARROWEST}"
        yield Objection("cidr", f"On AWS a range is IPv4 and {sizes}, which {cidr} is not.")


class Networks(Tagged[Network]):
    sort = VPC
    honours = frozenset({"name", "cidr", "routed", "tags", *DNS})
    updatable = frozenset({"name", "tags", *DNS})

    def faults(self, spec: Network) -> Iterable[Objection]:
        return _range_faults(spec.cidr)

    def start(self, spec: Network, marker: Marker) -> str:
        first = next(filter(None, map(ipv4_range, spec.subnets_to_come)), USUAL_RANGE)
        made = self.ec2(
            "create_vpc",
            CidrBlock=spec.cidr or str(_block_for(first)),
            TagSpecifications=self.marked(spec, marker, {} if spec.cidr else {GROWS: "true"}),
        )
        return str(made["Vpc"]["VpcId"])

    def finisher(self, spec: Network) -> Callable[[Item], object] | None:
        return None if spec.dns and not spec.dns_hostnames else partial(self.change, spec=spec)

    def change(self, item: Item, spec: Network) -> None:
        # Host names need DNS, so they are turned off before it, and on after it.
        for field in DNS if spec.dns else reversed(DNS):
            value = {DNS[field]: {"Value": getattr(spec, field)}}
            self.ec2("modify_vpc_attribute", VpcId=item["VpcId"], **value)

    def add_details(self, items: Sequence[Item]) -> None:
        for item in items:
            own = self.ec2.where(GROUP, {"vpc-id": item["VpcId"], "group-name": "default"})
            item["DefaultGroup"] = own[0]["GroupId"] if own else ""
            item["State"] = item["State"] if own else "pending"
            for name in DNS.values():
                asked = name[0].lower() + name[1:]
                said = self.ec2("describe_vpc_attribute", VpcId=item["VpcId"], Attribute=asked)
                item[name] = said[name]["Value"]

    def facts(self, item: Item) -> Facts:
        return Facts(default_group=item["DefaultGroup"])

    def actual(self, item: Item) -> Mapping[str, Any]:
        return {field: item[name] for field, name in DNS.items()}

    def remove(self, thing_id: str) -> None:
        # What Stackyard put there unasked goes only when no server can be using it.
        if not self.ec2.where(SUBNET, {"vpc-id": thing_id}):
            self.groups.remove_copies_in(thing_id)
            for gateway in self.ec2.where(GATEWAY, {"attachment.vpc-id": thing_id}):
                if ROUTER in tags_of(gateway) and self.account.made(gateway):
                    detach(self.ec2, gateway)
        self.ec2("delete_vpc", VpcId=thing_id)


class Subnets(Tagged[Subnet]):
    sort = SUBNET
    honours = frozenset({"name", "network", "cidr", "public", "zone", "tags"})
    updatable = frozenset({"name", "public", "tags"})
    harmless = {
        "gateway": "On AWS the gateway is the first address, which servers learn by DHCP.",
        "has_gateway": "On AWS every subnet has a gateway, which leads out only through a router.",
        "pools": "AWS hands out any free address but the first four and the last.",
        "dhcp": "On AWS every subnet has DHCP.",
        "dns_servers": "Servers use AWS's resolver, which knows the same public names.",
    }

    def faults(self, spec: Subnet) -> Iterable[Objection]:
        yield from _range_faults(spec.cidr)
        for server in filter(None, map(ipv4_range, spec.dns_servers)):
            if not server.is_global:
                reason = f"Servers use AWS's resolver, and would lack the names of {server[0]}."
                yield Objection("dns_servers", reason)

    def start(self, spec: Subnet, marker: Marker) -> str:
        if wanted := ipv4_range(spec.cidr):
            patiently(partial(self._make_room, spec.network, wanted))
        made = self.ec2(
            "create_subnet",
            VpcId=spec.network,
            CidrBlock=str(wanted or spec.cidr),
            AvailabilityZone=self.account.zone(spec.zone),
            TagSpecifications=self.marked(spec, marker),
        )
        return str(made["Subnet"]["SubnetId"])

    def _make_room(self, network: str, wanted: IPv4Network) -> None:
        with self.account.lock(network):
            vpc = self.ec2.need(VPC, network)
            states = {
                each["CidrBlockState"]["State"]
                for each in vpc["CidrBlockAssociationSet"]
                if wanted.subnet_of(IPv4Network(each["CidrBlock"]))
            }
            if "associated" in states or not (GROWS in tags_of(vpc) and self.account.made(vpc)):
                return
            if "associating" not in states:
                block = str(_block_for(wanted))
                self.ec2("associate_vpc_cidr_block", VpcId=network, CidrBlock=block)
            raise not_yet(f"AWS is still adding a range for {wanted} to {network}.")

    def finisher(self, spec: Subnet) -> Callable[[Item], object] | None:
        return partial(self.change, spec=spec) if spec.public else None

    def change(self, item: Item, spec: Subnet) -> None:
        public = {"Value": spec.public}
        self.ec2("modify_subnet_attribute", SubnetId=item["SubnetId"], MapPublicIpOnLaunch=public)

    def facts(self, item: Item) -> Facts:
        gateway = str(IPv4Network(item["CidrBlock"])[1])
        return Facts(network=item["VpcId"], zone=item["AvailabilityZone"], gateway=gateway)

    def actual(self, item: Item) -> Mapping[str, Any]:
        return {"public": item["MapPublicIpOnLaunch"]}

    def remove(self, thing_id: str) -> None:
        self.ec2("delete_subnet", SubnetId=thing_id)


def private_addresses(interface: Item) -> list[str]:
    """The primary one first."""
    others = [each["PrivateIpAddress"] for each in interface.get("PrivateIpAddresses", ())]
    return list(dict.fromkeys([interface["PrivateIpAddress"], *others]))


class Ports(Tagged[Port]):
    sort = INTERFACE
    updatable = frozenset({"name", "security_groups", "checks_source", "description", "tags"})
    honours = updatable | {"network", "addresses", "port_security"}

    def faults(self, spec: Port) -> Iterable[Objection]:
        if spec.port_security is False:
            yield Objection("port_security", "On AWS, security groups apply to every port.")
        elif spec.security_groups == ():
            yield Objection("security_groups", "On AWS a port needs at least one security group.")
        if len({each.subnet for each in spec.addresses if each.subnet}) > 1:
            yield Objection("addresses", "On AWS all of a port's addresses are in one subnet.")
        if len({each.address is None for each in spec.addresses}) > 1:
            yield Objection(
                "addresses", "On AWS either all of a port's addresses are given or none."
            )

    def start(self, spec: Port, marker: Marker) -> str:
        first, *others = spec.addresses or (FixedAddress(),)
        subnet = self.account.subnet(first.subnet, spec.network, first.address)
        if spec.network not in (None, subnet["VpcId"]):
            raise DriverError(f"The subnet {first.subnet} is not in the network {spec.network}.")
        joined = self.groups.join(subnet["VpcId"], spec.security_groups)
        made = self.ec2(
            "create_network_interface",
            SubnetId=subnet["SubnetId"],
            PrivateIpAddresses=[
                {"PrivateIpAddress": each.address, "Primary": each is first}
                for each in spec.addresses
                if each.address
            ],
            SecondaryPrivateIpAddressCount=None if first.address else len(others) or None,
            Groups=list(joined),
            Description=spec.description,
            ClientToken=marker.attempt,
            TagSpecifications=self.marked(spec, marker, member_tags(joined)),
        )
        return str(made["NetworkInterface"]["NetworkInterfaceId"])

    def finisher(self, spec: Port) -> Callable[[Item], object] | None:
        return None if spec.checks_source else partial(self.change, spec=spec)

    def change(self, item: Item, spec: Port) -> None:
        port_id, joined = item[INTERFACE.id], self.groups.join(item["VpcId"], spec.security_groups)
        modify = partial(self.ec2, "modify_network_interface_attribute", NetworkInterfaceId=port_id)
        modify(Groups=list(joined))
        modify(SourceDestCheck={"Value": spec.checks_source})
        modify(Description={"Value": spec.description})
        self.groups.rejoin(port_id, item, joined)

    def facts(self, item: Item) -> Facts:
        addresses = private_addresses(item)
        return Facts(
            network=item["VpcId"],
            zone=item["AvailabilityZone"],
            mac=item["MacAddress"],
            address=addresses[0],
            fixed_addresses=[{"subnet": item["SubnetId"], "address": each} for each in addresses],
        )

    def actual(self, item: Item) -> Mapping[str, Any]:
        return {
            "security_groups": as_asked(item, item["Groups"]),
            "checks_source": item["SourceDestCheck"],
            "description": item.get("Description", ""),
        }

    def remove(self, thing_id: str) -> None:
        self.ec2("delete_network_interface", NetworkInterfaceId=thing_id)
