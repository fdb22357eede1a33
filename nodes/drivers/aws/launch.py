"""Turns a server's disks and user data into what RunInstances takes."""

import gzip
from collections.abc import Iterable, Iterator

from nodes.drivers.aws.api import Item, given
from nodes.drivers.aws.volumes import device_name, free_device, type_faults
from nodes.drivers.contract import DriverError, Objection
from nodes.drivers.kinds import Disk, Server
from nodes.reach.user_data import EC2_MOST_BYTES

TOO_MUCH = "AWS takes 16 KiB of user data. With Stackyard's part, this is more even if compressed."


def _packed(user_data: str) -> bytes:
    """cloud-init unpacks gzip by itself."""
    data = user_data.encode()
    return data if len(data) <= EC2_MOST_BYTES else gzip.compress(data, mtime=0)


def user_data_for(text: str) -> bytes | None:
    if len(data := _packed(text)) > EC2_MOST_BYTES:
        raise DriverError(TOO_MUCH)
    return data or None


def faults(spec: Server, user_data: str) -> Iterator[Objection]:
    """`user_data` is all that will be sent."""
    if len(_packed(user_data)) > EC2_MOST_BYTES:
        yield Objection("user_data", TOO_MUCH)
    if spec.public and (len(spec.interfaces) > 1 or any(each.port for each in spec.interfaces)):
        reason = "AWS gives a public address only to a server with one interface, which is no port."
        yield Objection("public", reason)
    for disk in spec.disks:
        yield from type_faults("disks", disk.volume_type)
        if disk.boot and (disk.volume or disk.snapshot):
            reason = "On AWS a server starts from an image, never from a volume or a snapshot."
            yield Objection("disks", reason)
        elif disk.image and not disk.boot:
            yield Objection("disks", "On AWS only the boot disk can be made from an image.")


def placed(disks: Iterable[Disk], root: str) -> dict[str, Disk]:
    """By device."""
    named = [(root if d.boot else d.device and device_name(d.device), d) for d in disks]
    by_device = {device: disk for device, disk in named if device}
    for disk in (disk for device, disk in named if not device):
        by_device[free_device(by_device)] = disk
    return by_device


def mappings(spec: Server, image: Item) -> list[Item]:
    """For the disks that are made with the server. The root disk is never less than the image's."""
    root, disks = image["RootDeviceName"], placed(spec.disks, image["RootDeviceName"])
    own = {each["DeviceName"]: each.get("Ebs", {}) for each in image["BlockDeviceMappings"]}
    least = own.get(root, {}).get("VolumeSize", 0)
    boot = disks.get(root, Disk())
    size = boot.size or (spec.size.disk if spec.size else 0)
    if root in disks or size > least:
        disks[root] = boot.model_copy(update={"size": max(size, least)})
    return [
        {
            "DeviceName": device,
            "Ebs": given(
                VolumeSize=disk.size,
                SnapshotId=disk.snapshot,
                VolumeType=disk.volume_type,
                Iops=disk.iops,
                Encrypted=disk.encrypted or None,
                DeleteOnTermination=disk.goes_with_server,
            ),
        }
        for device, disk in disks.items()
        if not disk.volume
    ]


def metadata_options(spec: Server) -> Item:
    return {
        name: int(value) if value.isdigit() else value
        for name, value in spec.metadata_options.items()
    }


def profile(spec: Server) -> Item:
    name = spec.instance_profile
    return {"Arn" if name.startswith("arn:") else "Name": name} if name else {}
