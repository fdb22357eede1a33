"""What a server is made with: its disks, its ports and its own public address.

Nova takes no subnet, so Stackyard makes the ports. They and the address are described as parts of
the attempt, and then of the server, so that they are found even when somebody has deleted that.
A member may delete a port only once Nova has let go of it, so in the end they are marked as going.
"""

import math
from collections.abc import Iterator
from typing import Final

from nodes.drivers.kinds import Disk, FixedAddress, Interface, Server
from nodes.drivers.openstack import labels, own_addresses, places, ports
from nodes.drivers.openstack.api import Api, Collection, Row, given, unless_gone

DEFAULT: Final = "default-groups"
"""A note that the spec named no group."""


def parts(api: Api, *wholes: str) -> Iterator[tuple[Collection, Row]]:
    for collection in (api.addresses, api.ports):
        for row in collection.where("description", map(labels.part_of, wholes)):
            yield collection, row


def hand_over(api: Api, old: str, new: str) -> None:
    for collection, row in parts(api, old):
        with unless_gone():
            collection.change(row, {"description": labels.part_of(new)})


def remove(api: Api, *wholes: str) -> None:
    for collection, row in parts(api, *wholes):
        collection.delete(row["id"])


def make_ports(api: Api, spec: Server, attempt: str) -> tuple[list[Row], dict[str, str]]:
    """A port for each interface, and the notes for the server."""
    ids, made = ports.group_ids(api, spec.security_groups), []
    for interface in spec.interfaces or [Interface()]:
        if interface.port:
            made.append(api.ports.get(interface.port))
            continue
        network = interface.network or (None if interface.subnet else places.default_network(api))
        address = FixedAddress(subnet=interface.subnet, address=interface.address)
        fields = ports.placed(api, network, [address])
        fields["security_groups"] = _groups(api, ids, fields)
        fields |= {"name": spec.name, "description": labels.part_of(attempt)}
        made.append(api.ports.create(fields))
    if _is_public(api, spec, made[0]):
        own_addresses.give(api, made[0], labels.part_of(attempt))
    own = [row for row in made if row["description"] == labels.part_of(attempt)]
    return made, {"port": made[0]["id"]} | _group_notes(ids, own)


def set_groups(api: Api, spec: Server, server_id: str) -> dict[str, str]:
    """Returns the notes for the server."""
    ids = ports.group_ids(api, spec.security_groups)
    own = api.ports.own(description=labels.part_of(server_id))
    changed = [api.ports.change(row, {"security_groups": _groups(api, ids, row)}) for row in own]
    return _group_notes(ids, changed)


def _groups(api: Api, ids: dict[str, str], port: Row) -> list[str]:
    return sorted(set(ids.values())) or ports.default_groups(api, port["network_id"])


def _group_notes(ids: dict[str, str], own: list[Row]) -> dict[str, str]:
    if ids:
        return ports.spelling(ids)
    return {DEFAULT: " ".join({group for row in own for group in row["security_groups"]})}


def groups_on(own: list[Row], notes: dict[str, str]) -> list[str]:
    groups = {group for row in own for group in row["security_groups"]}
    if DEFAULT in notes and groups == set(notes[DEFAULT].split()):
        return []
    return ports.as_spelled(sorted(groups), notes)


def _is_public(api: Api, spec: Server, port: Row) -> bool:
    if spec.public is not None:
        return spec.public
    if not spec.interfaces:
        return spec.expects_public
    subnets = api.subnets.several(each["subnet_id"] for each in port["fixed_ips"])
    return any("public" in labels.notes_of(row) for row in subnets)


def mapping(api: Api, spec: Server, disk: Disk, flavor: Row) -> Row:
    """One entry of Nova's block_device_mapping_v2."""
    image = disk.image or (spec.image if disk.boot else None)
    sources = {"volume": disk.volume, "snapshot": disk.snapshot, "image": image}
    source = next((name for name, value in sources.items() if value), "blank")
    size = disk.size
    if source == "image" and not size:
        row = api.images.call("GET", image or "")
        needed = math.ceil((row.get("virtual_size") or row.get("size") or 0) / 2**30)
        size = max(flavor["disk"], row["min_disk"], needed, 1)
    fields = {
        "source_type": source,
        "uuid": sources.get(source),
        "destination_type": "volume",
        "boot_index": 0 if disk.boot else -1,
        "volume_size": size,
        "delete_on_termination": disk.goes_with_server,
    }
    if source != "volume":
        fields["volume_type"] = places.volume_type(api, disk.volume_type, disk.encrypted)
    return given(fields)
