"""EC2's network interfaces, which outlive the instances that use them."""

from collections.abc import Iterator, Mapping
from typing import Any, Final

from nodes.drivers.kinds import FixedAddress, Port
from stacks.language.schema import Schema
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type
from stacks.resources.declare import (
    flag,
    integer,
    only,
    records,
    text,
    texts,
    unsupported,
)
from stacks.resources.ranges import address_of
from stacks.resources.security_groups import group_ids
from stacks.resources.tags import AWS_TAGS, aws_name, aws_tags

MOST_SECONDARY_ADDRESSES: Final = 64


class AwsNetworkInterface(Type):
    kind = Port
    schema = Schema(
        "A place on a subnet, for an instance. A reference gives its id.",
        {
            "SubnetId": text("Its subnet.", required=True, replaces=True, names="subnet"),
            "PrivateIpAddress": text("Its first address.", replaces=True),
            "PrivateIpAddresses": records(
                "Its addresses.",
                {"PrivateIpAddress": text(required=True), "Primary": flag(required=True)},
            ),
            "SecondaryPrivateIpAddressCount": integer(
                "How many more addresses it gets.", minimum=0, maximum=MOST_SECONDARY_ADDRESSES
            ),
            "GroupSet": texts("Security groups, by id. With none, the `default` group applies."),
            "SourceDestCheck": flag("With false, it may forward others' traffic.", default=True),
            "Description": text("What it is for."),
            "Tags": AWS_TAGS,
            "InterfaceType": text("Only interface is supported.", replaces=True),
            **unsupported("Time-outs are the provider's.", ConnectionTrackingSpecification="map"),
            **unsupported(
                "Stackyard manages no DNS.", PublicIpDnsHostnameTypeSpecification="string"
            ),
            **unsupported(
                "An interface has single IPv4 addresses only.",
                EnablePrimaryIpv6="boolean",
                Ipv4PrefixCount="integer",
                Ipv4Prefixes="list",
                Ipv6AddressCount="integer",
                Ipv6Addresses="list",
                Ipv6PrefixCount="integer",
                Ipv6Prefixes="list",
            ),
        },
        {
            "Id": "Its id.",
            "PrimaryPrivateIpAddress": "Its first address.",
            "PrivateIpAddress": "The same, as Heat spells it.",
            "SecondaryPrivateIpAddresses": "Its other addresses.",
            "VpcId": "The id of its virtual network.",
        },
        frozenset({"PrimaryIpv6Address", "PublicIpDnsNameOptions"}),
    )
    sources = {
        "name": "Tags",
        "addresses": "PrivateIpAddresses",
        "security_groups": "GroupSet",
        "checks_source": "SourceDestCheck",
        "description": "Description",
        "tags": "Tags",
    }

    def check(self, it: Instance) -> None:
        only(it, "InterfaceType", "interface", "Every interface is an ordinary one.")

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        port = Port(
            name=aws_name(it),
            addresses=tuple(
                FixedAddress(subnet=given["SubnetId"], address=each) for each in _wanted(given)
            ),
            security_groups=group_ids(it, given.get("GroupSet", [])) or None,
            checks_source=given["SourceDestCheck"],
            description=given.get("Description", ""),
            tags=aws_tags(it),
        )
        yield MAIN, port

    def answer(self, it: Instance) -> Answer:
        port_id, _, facts = it.main
        first, *others = [each["address"] for each in facts.get("fixed_addresses", ())] or [""]
        return port_id, {
            "Id": port_id,
            "PrimaryPrivateIpAddress": first,
            "PrivateIpAddress": first,
            "SecondaryPrivateIpAddresses": others,
            "VpcId": facts.get("network"),
        }


def _wanted(given: Mapping[str, Any]) -> Iterator[str | None]:
    """An interface's addresses, the primary one first. None is for the provider to choose."""
    name = "PrivateIpAddresses"
    listed = [(each["Primary"], each["PrivateIpAddress"]) for each in given.get(name, ())]
    primary = {address_of(name, address) for is_primary, address in listed if is_primary}
    if given.get("PrivateIpAddress"):
        primary.add(address_of("PrivateIpAddress", given["PrivateIpAddress"]))
    if len(primary) > 1:
        raise Invalid(name, "An interface has one primary address.")
    yield primary.pop() if primary else None
    yield from (address_of(name, address) for is_primary, address in listed if not is_primary)
    yield from [None] * given.get("SecondaryPrivateIpAddressCount", 0)
