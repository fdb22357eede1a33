"""Neutron's ports."""

from collections.abc import Mapping
from typing import Any

from nodes.drivers.kinds import FixedAddress, Port, Subnet
from stacks.language.schema import Schema
from stacks.resources import neutron
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type
from stacks.resources.declare import (
    either,
    flag,
    harmless,
    needed,
    only,
    records,
    renamed,
    text,
    texts,
    unsupported,
)
from stacks.resources.networks import subnet_record
from stacks.resources.ranges import address_of, range_of
from stacks.resources.security_groups import group_ids
from stacks.resources.tags import neutron_tags

_OWNERS = {"server": "compute:nova", "router_interface": "network:router_interface"}


class NeutronPort(Type):
    kind = Port
    schema = Schema(
        "A place on a virtual network, for a server or a router. A reference gives its id.",
        {
            **neutron.COMMON,
            **renamed("network", "network_id", "Its virtual network.", names="network"),
            "fixed_ips": records(
                "Its addresses. With none, it gets one.",
                {
                    "subnet": text("The subnet to take it from.", names="subnet"),
                    "subnet_id": text("An older spelling of `subnet`.", names="subnet"),
                    "ip_address": text("The address to ask for."),
                },
            ),
            "security_groups": texts("By id or name. Left out, the `default` group applies."),
            "port_security_enabled": flag("With false, it may send and receive anything."),
            "allowed_address_pairs": records(
                "What else it may send from.",
                {
                    "ip_address": text("An address or a range.", required=True),
                    **unsupported("It sends from its own MAC address.", mac_address="string"),
                },
            ),
            "mac_address": text("The MAC address to ask for.", replaces=True),
            **neutron.ALWAYS_UP,
            "binding:vnic_type": text("Only normal is supported."),
            "no_fixed_ips": flag("Only false is supported."),
            "replacement_policy": text(
                "Only AUTO is supported.", choices=("AUTO", "REPLACE_ALWAYS")
            ),
            **harmless("Only a physical port has an uplink.", propagate_uplink_status="boolean"),
            **unsupported(
                "Name the port in the server or the router interface that uses it.",
                device_id="string",
                device_owner="string",
            ),
            **unsupported("Stackyard manages no DNS.", dns_name="string"),
            **neutron.NO_QOS,
        },
        {
            **neutron.STATE,
            "fixed_ips": "Its addresses, each a map with `ip_address` and `subnet_id`.",
            "subnets": "For each address, the subnet's `id`, and its attributes if this stack's.",
            "network_id": "The id of its virtual network.",
            "mac_address": "Its MAC address.",
            "security_groups": "The groups that the template gives it.",
            "port_security_enabled": "Whether its groups apply.",
            "allowed_address_pairs": "What else it may send from.",
            "device_id": "In an output, the stack's server or router that has it. Else empty.",
            "device_owner": "Likewise, `compute:nova` or `network:router_interface`.",
            "qos_policy_id": "Null.",
            **neutron.SHOWN,
        },
        frozenset({"dns_assignment", "network", "tenant_id", "propagate_uplink_status"}),
    )
    sources = {
        "name": "name",
        "network": "network",
        "addresses": "fixed_ips",
        "security_groups": "security_groups",
        "port_security": "port_security_enabled",
        "other_addresses": "allowed_address_pairs",
        "mac": "mac_address",
        "tags": "tags",
    }

    def check(self, it: Instance) -> None:
        neutron.check_up(it)
        only(it, "binding:vnic_type", "normal", "Every port is a virtual one.")
        only(it, "no_fixed_ips", False, "Every port has an address.")
        only(it, "replacement_policy", "AUTO", "A port is replaced only when it must be.")
        if it.properties.get("port_security_enabled") is False:
            for name in filter(it.properties.get, ("security_groups", "allowed_address_pairs")):
                raise Invalid(name, f"A port without port security can have no {name}.")

    def parts(self, it: Instance) -> Parts:
        given, groups = it.properties, it.properties.get("security_groups")
        addresses = map(_fixed_address, given.get("fixed_ips", ()))
        port = Port(
            name=given.get("name") or it.name,
            network=needed(it, "network", "network_id"),
            addresses=tuple(each for each in addresses if each.subnet or each.address),
            security_groups=None if groups is None else group_ids(it, groups),
            port_security=given.get("port_security_enabled"),
            other_addresses=tuple(map(_other_address, given.get("allowed_address_pairs", ()))),
            mac=given.get("mac_address") or None,
            tags=neutron_tags(it),
        )
        yield MAIN, port

    def answer(self, it: Instance) -> Answer:
        _, spec, facts = it.main
        fixed = facts.get("fixed_addresses", [])
        user = next((each for each in facts.get("users", ()) if each["kind"] in _OWNERS), None)
        attributes = {
            "device_id": user["spec"].get("router", user["id"]) if user else "",
            "device_owner": _OWNERS[user["kind"]] if user else "",
            **neutron.state_of(it),
            "fixed_ips": [{"subnet_id": f["subnet"], "ip_address": f["address"]} for f in fixed],
            "subnets": [_subnet(it, each["subnet"]) for each in fixed],
            "network_id": facts.get("network") or spec.get("network"),
            "mac_address": facts.get("mac") or spec.get("mac"),
            "security_groups": spec.get("security_groups") or [],
            "port_security_enabled": spec.get("port_security") is not False,
            "allowed_address_pairs": [
                {"ip_address": each, "mac_address": facts.get("mac")}
                for each in spec.get("other_addresses", ())
            ],
            "qos_policy_id": None,
        }
        return neutron.shown(it, attributes)


def _fixed_address(given: Mapping[str, Any]) -> FixedAddress:
    return FixedAddress(
        subnet=either(given, "subnet", "subnet_id", within="fixed_ips"),
        address=address_of("fixed_ips", given.get("ip_address") or None),
    )


def _other_address(given: Mapping[str, str]) -> str:
    read = range_of if "/" in given["ip_address"] else address_of
    return read("allowed_address_pairs", given["ip_address"])


def _subnet(it: Instance, subnet_id: str) -> dict[str, Any]:
    subnet = it.around.find(subnet_id, Subnet)
    return {"id": subnet_id} | (subnet_record(subnet.main) if subnet else {})
