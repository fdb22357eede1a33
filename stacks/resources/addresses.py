"""Public addresses, and what points them at servers."""

from collections.abc import Mapping
from typing import Any

from nodes.drivers.contract import Facts
from nodes.drivers.kinds import Association, PublicAddress, Server
from stacks.language.schema import Schema
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type
from stacks.resources.declare import (
    SHOW,
    either,
    harmless,
    id_of,
    needed,
    renamed,
    text,
    unsupported,
)
from stacks.resources.neutron import UNREAD
from stacks.resources.ranges import address_of
from stacks.resources.tags import AWS_TAGS, aws_tags

LINK = "association"
_FROM = "The external network to take it from."
_WHICH = "Which private address. Without one, the first."


def association(it: Instance, address: str, server: str | None, port: str | None) -> Association:
    """A port is the more exact of the two, unless it is only a server's id standing for one."""
    if port and (owner := it.around.find(port, Server)):
        server, port = owner.main.id, None
    private = it.type.sources.get("private_address", "")
    return Association(
        address=id_of(it, address, PublicAddress),
        server=None if port else server,
        port=port or None,
        private_address=address_of(private, it.properties.get(private) or None),
    )


def _address(it: Instance) -> str:
    return it.main.facts.get("address") or it.main.spec.get("address") or ""


class AwsAddress(Type):
    kind = PublicAddress
    schema = Schema(
        "A public address. A reference gives the address itself.",
        {
            "InstanceId": text("The instance to point it at."),
            "PublicIpv4Pool": text(_FROM, names="external"),
            "Address": text("The address to ask for.", replaces=True),
            "Tags": AWS_TAGS,
            **harmless("There is only one sort of public address.", Domain="string"),
            **unsupported(
                "It needs a service that only AWS has.",
                IpamPoolId="string",
                NetworkBorderGroup="string",
                TransferAddress="string",
            ),
        },
        {"AllocationId": "Its id.", "PublicIp": "The address."},
    )
    sources = {
        "network": "PublicIpv4Pool",
        "address": "Address",
        "tags": "Tags",
        "server": "InstanceId",
    }

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        pool, address = given.get("PublicIpv4Pool") or None, given.get("Address") or None
        yield MAIN, PublicAddress(network=pool, address=address, tags=aws_tags(it))
        if server := given.get("InstanceId"):
            yield LINK, Association(address=it.main.id, server=server)

    def answer(self, it: Instance) -> Answer:
        return _address(it), {"AllocationId": it.main.id, "PublicIp": _address(it)}


class AwsAssociation(Type):
    kind = Association
    schema = Schema(
        "Points a public address at an instance. A reference gives its id.",
        {
            "AllocationId": text("The public address, by id.", replaces=True),
            "EIP": text("The public address itself.", replaces=True),
            "InstanceId": text("The instance.", replaces=True),
            "NetworkInterfaceId": text("One of its interfaces.", replaces=True),
            "PrivateIpAddress": text(_WHICH, replaces=True),
        },
        {"Id": "Its id."},
    )
    sources = {
        "address": "AllocationId",
        "server": "InstanceId",
        "port": "NetworkInterfaceId",
        "private_address": "PrivateIpAddress",
    }

    def parts(self, it: Instance) -> Parts:
        server, port = it.properties.get("InstanceId"), it.properties.get("NetworkInterfaceId")
        if not (address := either(it.properties, "AllocationId", "EIP")):
            raise Invalid("AllocationId", "Name the public address, by AllocationId or EIP.")
        if not (server or port):
            raise Invalid("InstanceId", "Give an InstanceId or a NetworkInterfaceId.")
        yield MAIN, association(it, address, server, port)

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"Id": it.main.id}


class NovaAddress(Type):
    kind = PublicAddress
    schema = Schema(
        "A public address. A reference gives its id.",
        {"pool": text(_FROM, replaces=True, names="external")},
        {"ip": "The address.", "pool": "The external network, if one was named."},
        SHOW,
    )
    sources = {"network": "pool"}

    def parts(self, it: Instance) -> Parts:
        yield MAIN, PublicAddress(network=it.properties.get("pool") or None)

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"ip": _address(it), "pool": it.main.spec.get("network")}


class NovaAssociation(Type):
    kind = Association
    schema = Schema(
        "Points a public address at a server.",
        {
            "floating_ip": text("The id of the public address.", required=True),
            "server_id": text("The server.", required=True),
        },
        unsupported_attributes=SHOW,
    )
    sources = {"address": "floating_ip", "server": "server_id"}

    def parts(self, it: Instance) -> Parts:
        yield MAIN, association(it, it.properties["floating_ip"], it.properties["server_id"], None)


class NeutronAddress(Type):
    kind = PublicAddress
    schema = Schema(
        "A public address. A reference gives its id.",
        {
            **renamed("floating_network", "floating_network_id", _FROM, names="external"),
            "floating_ip_address": text("The address to ask for.", replaces=True),
            "port_id": text("The port to point it at."),
            "fixed_ip_address": text(_WHICH),
            **unsupported("The provider chooses the subnet.", floating_subnet="string"),
            **unsupported("Stackyard manages no DNS.", dns_name="string", dns_domain="string"),
            **UNREAD,
        },
        {
            "floating_ip_address": "The address.",
            "floating_network_id": "The external network.",
            "fixed_ip_address": "The private address, if the port or its server is this stack's.",
            "port_id": "The property `port_id`.",
        },
        SHOW | {"router_id", "tenant_id"},
    )
    sources = {
        "network": "floating_network",
        "address": "floating_ip_address",
        "port": "port_id",
        "server": "port_id",
        "private_address": "fixed_ip_address",
    }

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        network = needed(it, "floating_network", "floating_network_id")
        yield MAIN, PublicAddress(network=network, address=given.get("floating_ip_address") or None)
        if port := given.get("port_id"):
            yield LINK, association(it, it.main.id, None, port)

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {
            "fixed_ip_address": _private_side(it, it.made[LINK].spec) if LINK in it.made else None,
            "floating_ip_address": _address(it),
            "floating_network_id": it.main.spec.get("network"),
            "port_id": it.marked.get("port_id"),
        }


def _private_side(it: Instance, link: Mapping[str, Any]) -> str | None:
    target = it.around.find(link.get("port") or link["server"])
    facts = target.main.facts if target else Facts()
    first = next((each["address"] for each in facts.get("fixed_addresses", ())), None)
    return link.get("private_address") or first or facts.get("address")


class NeutronAssociation(Type):
    kind = Association
    schema = Schema(
        "Points a public address at a port.",
        {
            "floatingip_id": text("The id of the public address.", required=True),
            "port_id": text("A port, or one from a server's `addresses`.", required=True),
            "fixed_ip_address": text(_WHICH),
        },
        unsupported_attributes=SHOW,
    )
    sources = {
        "address": "floatingip_id",
        "port": "port_id",
        "server": "port_id",
        "private_address": "fixed_ip_address",
    }

    def parts(self, it: Instance) -> Parts:
        yield MAIN, association(it, it.properties["floatingip_id"], None, it.properties["port_id"])
