"""Nova's servers."""

from collections.abc import Mapping
from typing import Any, Final

from nodes.drivers.kinds import Interface, Server
from stacks.language.schema import Property, Schema
from stacks.language.values import LATER, Value, revealed
from stacks.resources.addresses import association
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts
from stacks.resources.configs import text_behind
from stacks.resources.declare import SHOW, either, harmless, records, text, texts, unsupported
from stacks.resources.disks import NOVA_DISKS, nova_disks
from stacks.resources.machines import Machine
from stacks.resources.ranges import address_of
from stacks.resources.security_groups import group_ids
from stacks.resources.server_addresses import address_attributes
from stacks.resources.tags import heat_tags

NOT_RUN: Final = """#!/bin/sh
echo 'The user data was not run. With user_data_format HEAT_CFNTOOLS, the default,'
echo 'it must start with #!. For cloud-config or a reference to a config, use RAW.'
"""
_NETWORK: Final = {
    "network": text("A virtual network.", names="network"),
    "uuid": text("An older spelling of `network`.", names="network"),
    "subnet": text("A subnet.", names="subnet"),
    "port": text("A port that exists."),
    "fixed_ip": text("A fixed address."),
    "floating_ip": text("The id of a public address to point at the server."),
    "allocate_network": text("Only auto is supported.", choices=("auto", "none")),
    **unsupported("An interface has no such settings.", port_extra_properties="map", tag="string"),
}
_PROPERTIES: Final = {
    "name": text("Its name."),
    "image": text("The image to start from.", names="image"),
    "flavor": text("Its size.", required=True, names="flavor"),
    "key_name": text("The key pair for the image's login user.", replaces=True, names="key"),
    "availability_zone": text("Where it runs.", replaces=True),
    "security_groups": texts("Security groups, by id or name.", replaces=True),
    "networks": records("Its interfaces.", _NETWORK),
    "metadata": Property("map", "Labels."),
    "user_data": text("What runs at the first start, or a reference to a config."),
    "user_data_format": text(
        "HEAT_CFNTOOLS runs only a script. The others give any user data to cloud-init.",
        default="HEAT_CFNTOOLS",
        choices=("HEAT_CFNTOOLS", "RAW", "SOFTWARE_CONFIG"),
        replaces=True,
    ),
    "user_data_update_policy": text(
        "With IGNORE, the server keeps the user data that it was made with. Else it is replaced.",
        default="REPLACE",
        choices=("REPLACE", "REBUILD", "IGNORE"),
    ),
    "flavor_update_policy": text(
        choices=("RESIZE", "REPLACE"),
        harmless="A new flavor resizes the server where the provider can, as its plan will show.",
    ),
    "image_update_policy": text(
        choices=("REBUILD", "REPLACE", "REBUILD_PRESERVE_EPHEMERAL"),
        harmless="A new image replaces the server, as its plan will show.",
    ),
    "admin_pass": text(
        secret=True,
        harmless="No password is set, which is Nova's default too. Use a key or the user data.",
    ),
    "tags": texts(harmless="These stay in the template. The provider gets `metadata`."),
    **harmless("Heat ignores it too. Sign in as the image's own user.", admin_user="string"),
    **harmless("The provider chooses how user data reaches a node.", config_drive="boolean"),
    **harmless(
        "Software deployments come over SSH.",
        software_config_transport="string",
        deployment_swift_data="map",
    ),
    **harmless("The disk is laid out as the image has it.", diskConfig="string"),
    **harmless("Servers are started one by one.", reservation_id="string"),
    **NOVA_DISKS,
    "scheduler_hints": Property(
        "map", "Only `group` is supported: a server group's id.", replaces=True
    ),
    **unsupported("Write files from the user data instead.", personality="map"),
}


class NovaServer(Machine):
    schema = Schema(
        "A machine. A reference gives its id.",
        _PROPERTIES,
        {
            "name": "Its name.",
            "first_address": "Its first private address.",
            "networks": "Its addresses, by the name and by the id of each virtual network.",
            "addresses": "The same, each as a map with `addr`, `version` and `port`.",
            "accessIPv4": "Its public address, or else the private one.",
            "accessIPv6": "Empty text.",
            "instance_name": "Its host name.",
            "tags": "The property `tags`.",
        },
        SHOW | {"console_urls", "os_collect_config"},
    )
    sources = {
        "name": "name",
        "image": "image",
        "flavor": "flavor",
        "size": "flavor",
        "key_name": "key_name",
        "authorized_keys": "key_name",
        "user_data": "user_data",
        "security_groups": "security_groups",
        "disks": "block_device_mapping_v2",
        "server_group": "scheduler_hints",
        "zone": "availability_zone",
        "tags": "metadata",
        **dict.fromkeys(("interfaces", "address", "server", "port"), "networks"),
    }

    def check(self, it: Instance) -> None:
        super().check(it)
        given = it.properties
        for hint in given.get("scheduler_hints", {}).keys() - {"group"}:
            message = f'The hint "{hint}" is not supported. Only "group" is.'
            raise Invalid("scheduler_hints", message, unsupported=True)
        if given.get("security_groups") and any(n.get("port") for n in given.get("networks", ())):
            message = "A port has its own security groups, so give them there."
            raise Invalid("security_groups", message)

    def draw(self, it: Instance) -> dict[str, Value]:
        # Kept whatever the policy is, since an update may change it to IGNORE. It is stored
        # encrypted, and unmarked so that the script's ordinary lines are not masked in logs.
        return {"user_data": _user_data(it)}

    def user_data(self, it: Instance) -> str:
        keeps = it.properties["user_data_update_policy"] == "IGNORE" and "user_data" in it.drawn
        return _as_run(it, it.drawn["user_data"] if keeps else _user_data(it))

    def parts(self, it: Instance) -> Parts:
        given, networks = it.properties, it.properties.get("networks", [])
        interfaces, disks = tuple(map(_interface, networks)), nova_disks(it)
        server = Server(
            name=given.get("name") or it.name,
            image=None if any(disk.boot for disk in disks) else given["image"],
            flavor=given["flavor"],
            key_name=given.get("key_name") or None,
            user_data=self.user_data(it),
            preparation=self.preparation(it),
            security_groups=group_ids(it, given.get("security_groups", [])),
            interfaces=() if interfaces == (Interface(),) else interfaces,
            disks=disks,
            server_group=given.get("scheduler_hints", {}).get("group") or None,
            zone=given.get("availability_zone") or None,
            tags=heat_tags(it),
        )
        yield MAIN, server
        for index, network in enumerate(networks):
            if address := network.get("floating_ip"):
                if index and not network.get("port"):
                    message = "Past the first interface, floating_ip needs a port."
                    raise Invalid("networks", message, unsupported=True)
                link = association(it, address, it.main.id, network.get("port"))
                yield f"address {index}", link

    def answer(self, it: Instance) -> Answer:
        server_id, spec, facts = it.main
        return server_id, {
            "name": spec.get("name"),
            "first_address": facts.get("address", ""),
            **address_attributes(it),
            "accessIPv4": facts.get("public_address") or facts.get("address", ""),
            "accessIPv6": "",
            "instance_name": facts.get("hostname"),
            "tags": it.marked.get("tags", []),
        }


def _user_data(it: Instance) -> Value:
    given = it.marked.get("user_data", "")
    takes_references = it.properties["user_data_format"] != "HEAT_CFNTOOLS"
    return revealed(text_behind(it, given) if takes_references else given)


def _as_run(it: Instance, user_data: Value) -> str:
    if not isinstance(user_data, str):
        return LATER
    if it.properties["user_data_format"] != "HEAT_CFNTOOLS" or user_data.startswith("#!"):
        return user_data
    # Heat executes it as a program, and carries on without a word if it is none.
    return NOT_RUN if user_data.strip() else ""


def _interface(given: Mapping[str, Any]) -> Interface:
    if given.get("allocate_network") == "none":
        raise Invalid("networks", "A server cannot be without a network.", unsupported=True)
    interface = Interface(
        network=either(given, "network", "uuid", within="networks"),
        subnet=given.get("subnet") or None,
        port=given.get("port") or None,
        address=address_of("networks", given.get("fixed_ip") or None),
    )
    if interface.port and interface.address:
        raise Invalid("networks", "A port has its own address, so give fixed_ip there.")
    if not (interface.network or interface.subnet or interface.port or "allocate_network" in given):
        raise Invalid("networks", "Each entry needs a network, a subnet or a port.")
    return interface
