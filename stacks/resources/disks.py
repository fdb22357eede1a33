"""The disks that a server starts with, in each dialect's words."""

from collections.abc import Mapping
from typing import Any, Final

from nodes.drivers.kinds import Disk
from stacks.language.schema import Property
from stacks.resources.base import Instance, Invalid
from stacks.resources.declare import either, flag, harmless, integer, records, text, unsupported

_EC2_ROOT_DEVICES: Final = ("/dev/sda", "/dev/sda1", "/dev/xvda")
_SIZE: Final = integer("In GiB.", minimum=1)

EC2_DISKS: Final = records(
    f"Its disks. The one at {' or '.join(_EC2_ROOT_DEVICES)} is the one that it starts from.",
    {
        "DeviceName": text("Where it shows.", required=True),
        "Ebs": Property(
            "map",
            keys={
                "VolumeSize": _SIZE,
                "VolumeType": text("The sort of storage."),
                "SnapshotId": text("The snapshot to start from."),
                "Iops": integer("Operations a second."),
                "Encrypted": flag("Whether the provider encrypts it."),
                "DeleteOnTermination": flag("Whether it goes with the server.", default=True),
                **harmless("It has the usual speed of its sort.", Throughput="integer"),
                **unsupported("The provider chooses the key.", KmsKeyId="string"),
            },
        ),
        **harmless(
            "No disk is added. A current instance type brings its own scratch disks, if any.",
            VirtualName="string",
        ),
        "NoDevice": Property("any", "It cannot be used: an image keeps all its disks."),
    },
)
_NOVA_DISK: Final = {
    "device_name": text("Where it shows."),
    "volume_id": text("A volume that exists."),
    "snapshot_id": text("The snapshot to make it from."),
    "volume_size": _SIZE,
    "delete_on_termination": flag(
        default=False,
        harmless="A volume that is named by volume_id always stays. Only a disk that is made for "
        "the server is deleted with it, also when the server is replaced.",
    ),
}
NOVA_DISKS: Final = {
    "block_device_mapping": records(
        "Its disks, in the older form. It starts from the one at vda.",
        _NOVA_DISK | {"device_name": text("Where it shows.", required=True)},
        replaces=True,
    ),
    "block_device_mapping_v2": records(
        "Its disks.",
        {
            **_NOVA_DISK,
            "image": text("The image to make it from.", names="image"),
            "image_id": text("An older spelling of `image`.", names="image"),
            "boot_index": integer("The server starts from the disk with 0.", default=0),
            "volume_type": text("The sort of storage."),
            "device_type": text("Only disk is supported.", choices=("disk", "cdrom")),
            **harmless("The provider chooses the bus.", disk_bus="string"),
            **unsupported(
                "Scratch disks follow from the flavor.",
                swap_size="integer",
                ephemeral_size="integer",
                ephemeral_format="string",
            ),
        },
        replaces=True,
    ),
}


def ec2_disks(it: Instance) -> tuple[Disk, ...]:
    given = it.properties.get("BlockDeviceMappings", ())
    return tuple(_ec2_disk(each) for each in given if not each.get("VirtualName"))


def _ec2_disk(given: Mapping[str, Any]) -> Disk:
    if given.get("NoDevice") is not None:
        raise Invalid("BlockDeviceMappings", "An image keeps all its disks.", unsupported=True)
    ebs = given.get("Ebs", {})
    return Disk(
        boot=given["DeviceName"] in _EC2_ROOT_DEVICES,
        device=given["DeviceName"],
        snapshot=ebs.get("SnapshotId") or None,
        size=ebs.get("VolumeSize"),
        volume_type=ebs.get("VolumeType") or None,
        iops=ebs.get("Iops"),
        encrypted=ebs.get("Encrypted", False),
        goes_with_server=ebs.get("DeleteOnTermination", True),
    )


def nova_disks(it: Instance) -> tuple[Disk, ...]:
    given = either(it.properties, *NOVA_DISKS) or ()
    older, newer = NOVA_DISKS
    source = older if it.properties.get(older) else newer
    disks = tuple(_nova_disk(source, each) for each in given)
    starts = sum(disk.boot for disk in disks)
    if not (starts or it.properties.get("image")):
        raise Invalid("image", "A server needs an image, or a disk to start from.")
    # In the older form, Heat lets an image stand beside the disk, and Nova starts from the disk.
    if starts + bool(source == newer and it.properties.get("image")) > 1:
        raise Invalid(source, "A server starts from one image or disk. Give others boot_index -1.")
    return disks


def _nova_disk(source: str, given: Mapping[str, Any]) -> Disk:
    if given.get("device_type") == "cdrom":
        raise Invalid(source, "A server has no CD drive.", unsupported=True)
    if not either(given, "volume_id", "snapshot_id", "image", "image_id", within=source):
        raise Invalid(source, "Say what each disk is made from, such as by volume_id.")
    device, index = given.get("device_name") or None, given.get("boot_index")
    return Disk(
        boot=device in ("vda", "/dev/vda") if index is None else index == 0,
        device=device,
        volume=given.get("volume_id") or None,
        image=given.get("image") or given.get("image_id") or None,
        snapshot=given.get("snapshot_id") or None,
        size=given.get("volume_size"),
        volume_type=given.get("volume_type") or None,
        # Else replacing the server would destroy the volume that its successor needs, past the
        # volume's own deletion policy and the plan's check for data loss.
        goes_with_server=given["delete_on_termination"] and not given.get("volume_id"),
    )
