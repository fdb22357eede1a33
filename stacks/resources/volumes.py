"""Volumes, and what attaches them to servers."""

import json
from typing import Final

from nodes.drivers.kinds import Attachment, Volume
from stacks.language.schema import Property, Schema
from stacks.language.values import marked_like
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type
from stacks.resources.declare import (
    SHOW,
    Link,
    either,
    flag,
    harmless,
    integer,
    only,
    renamed,
    text,
    unsupported,
    zone_of,
)
from stacks.resources.tags import AWS_TAGS, aws_name, aws_tags, heat_tags

POLICIES: Final = frozenset({"Delete", "Retain", "Snapshot"})
_SIZE: Final = integer("In GiB. It can grow, and never shrink.", minimum=1)
_ONE_SERVER: Final = "A volume is attached to one server at a time."
_NO_COPIES: Final = "To copy a volume, start from a snapshot of it."


class Storage(Type):
    kind = Volume

    def check(self, it: Instance) -> None:
        size, snapshot = self.sources["size"], self.sources["snapshot"]
        if not (it.properties.get(size) or it.properties.get(snapshot)):
            raise Invalid(size, f"A volume needs a {size} or a {snapshot}.")


class AwsVolume(Storage):
    schema = Schema(
        "A disk that outlives instances. A reference gives its id.",
        {
            "Size": _SIZE,
            "SnapshotId": text("The snapshot to start from."),
            "AvailabilityZone": text("Where it is kept."),
            "VolumeType": text("The sort of storage."),
            "Encrypted": flag("Whether the provider encrypts it.", default=False),
            "Tags": AWS_TAGS,
            "MultiAttachEnabled": flag("Only false is supported."),
            "Iops": integer("Operations a second."),
            "Throughput": integer("MiB a second."),
            **harmless("It fills at the provider's own pace.", VolumeInitializationRate="integer"),
            **harmless("Upkeep is the provider's.", AutoEnableIO="boolean", TrimOnAttach="string"),
            **unsupported("The provider chooses the key.", KmsKeyId="string"),
            **unsupported(_NO_COPIES, SourceVolumeId="string"),
            **unsupported(
                "A volume is placed by AvailabilityZone alone.",
                AvailabilityZoneId="string",
                MultiAvailabilityZoneConfiguration="map",
                OutpostArn="string",
            ),
        },
        {"VolumeId": "Its id."},
        policies=POLICIES,
    )
    sources = {
        "name": "Tags",
        "size": "Size",
        "snapshot": "SnapshotId",
        "volume_type": "VolumeType",
        "iops": "Iops",
        "throughput": "Throughput",
        "encrypted": "Encrypted",
        "zone": "AvailabilityZone",
        "tags": "Tags",
    }

    def check(self, it: Instance) -> None:
        super().check(it)
        only(it, "MultiAttachEnabled", False, _ONE_SERVER)

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        volume = Volume(
            name=aws_name(it),
            size=given.get("Size"),
            snapshot=given.get("SnapshotId") or None,
            volume_type=given.get("VolumeType") or None,
            iops=given.get("Iops"),
            throughput=given.get("Throughput"),
            encrypted=given["Encrypted"],
            zone=given.get("AvailabilityZone") or None,
            tags=aws_tags(it),
        )
        yield MAIN, volume

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"VolumeId": it.main.id}


class CinderVolume(Storage):
    schema = Schema(
        "A disk that outlives servers. A reference gives its id.",
        {
            "size": _SIZE,
            "snapshot_id": text("The snapshot to start from.", replaces=True),
            **renamed("image", "imageRef", "The image to start from.", names="image"),
            "name": text("Its name."),
            "description": text("What it is for."),
            "availability_zone": text("Where it is kept.", replaces=True),
            "volume_type": text("The sort of storage."),
            "metadata": Property("map", "Labels."),
            "read_only": flag("Only false is supported."),
            "multiattach": flag("Only false is supported."),
            **unsupported(_NO_COPIES, backup_id="string", source_volid="string"),
            **unsupported("A volume is placed by availability_zone alone.", scheduler_hints="map"),
        },
        {
            "display_name": "Its name.",
            "display_description": "Its description.",
            "size": "In GiB, as text.",
            "availability_zone": "Where it is kept.",
            "volume_type": "The sort of storage, or `None`.",
            "snapshot_id": "The snapshot that it started from, or `None`.",
            "source_volid": "`None`.",
            "metadata": "Its labels, as JSON text.",
            "metadata_values": "Its labels, as a map.",
            "status": "`available`, or in an output, `in-use` once the stack has attached it.",
            "attachments_list": "In an output, the stack's attachments of it. Else empty.",
            "attachments": "The same, as text.",
            "encrypted": "`True` or `False`.",
            "bootable": "`true` if it started from an image, else `false`.",
            "multiattach": "`False`.",
        },
        SHOW | {"created_at"},
        policies=POLICIES,
    )
    sources = {
        "name": "name",
        "size": "size",
        "snapshot": "snapshot_id",
        "image": "image",
        "description": "description",
        "volume_type": "volume_type",
        "zone": "availability_zone",
        "tags": "metadata",
    }

    def check(self, it: Instance) -> None:
        super().check(it)
        either(it.properties, "snapshot_id", "image", "imageRef")
        only(it, "read_only", False, "A volume cannot be made read-only.")
        only(it, "multiattach", False, _ONE_SERVER)

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        volume = Volume(
            name=given.get("name") or it.name,
            size=given.get("size"),
            snapshot=given.get("snapshot_id") or None,
            image=either(given, "image", "imageRef"),
            description=given.get("description", ""),
            volume_type=given.get("volume_type") or None,
            zone=given.get("availability_zone") or None,
            tags=heat_tags(it),
        )
        yield MAIN, volume

    def answer(self, it: Instance) -> Answer:
        volume_id, spec, facts = it.main
        attachments = [
            {"id": volume_id, "volume_id": volume_id, "attachment_id": user["id"]}
            | {"server_id": user["spec"].get("server", user["id"]), "device": user["device"]}
            for user in facts.get("users", ())
        ]
        # Without the stack's tags, or a change of those could replace whatever reads these.
        tags = spec.get("tags", {}) if "external" in it.drawn else heat_tags(it)
        # Heat gives most of these as Python prints them.
        return volume_id, {
            "display_name": spec.get("name"),
            "display_description": spec.get("description") or None,
            "size": str(spec.get("size") or facts.get("size")),
            "availability_zone": zone_of(it),
            "volume_type": str(spec.get("volume_type")),
            "snapshot_id": str(spec.get("snapshot")),
            "source_volid": "None",
            "metadata": marked_like(it.marked.get("metadata"), json.dumps(tags)),
            "metadata_values": marked_like(it.marked.get("metadata"), tags),
            "status": "in-use" if attachments else "available",
            "attachments_list": attachments,
            "attachments": str(attachments),
            "encrypted": str(spec.get("encrypted", False)),
            "bootable": "true" if spec.get("image") else "false",
            "multiattach": "False",
        }


class AwsAttachment(Link):
    kind = Attachment
    schema = Schema(
        "Attaches a volume to an instance.",
        {
            "VolumeId": text("The volume.", required=True, replaces=True),
            "InstanceId": text("The instance.", required=True, replaces=True),
            "Device": text("Where it shows, such as /dev/sdf.", replaces=True),
            **unsupported("The provider chooses the controller.", EbsCardIndex="integer"),
        },
    )
    sources = {"volume": "VolumeId", "server": "InstanceId", "device": "Device"}


class CinderAttachment(Link):
    kind = Attachment
    schema = Schema(
        "Attaches a volume to a server.",
        {
            "volume_id": text("The volume.", required=True),
            "instance_uuid": text("The server.", required=True),
            "mountpoint": text("Where it shows, such as /dev/vdb."),
        },
        unsupported_attributes=SHOW,
    )
    sources = {"volume": "volume_id", "server": "instance_uuid", "device": "mountpoint"}
