"""EBS volumes, their snapshots and their attachments."""

import re
from collections.abc import Iterable, Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from nodes.drivers.aws.api import Item, given
from nodes.drivers.aws.ec2 import CHANGE, INSTANCE, SNAPSHOT, VOLUME
from nodes.drivers.aws.handlers import BETWEEN_ENDS, Link, Tagged
from nodes.drivers.aws.tags import tags_of
from nodes.drivers.contract import DriverError, Facts, Marker, Objection, State, Thing
from nodes.drivers.kinds import Attachment, Snapshot, Volume
from nodes.drivers.kinds.storage import AWS_VOLUME_TYPES
from nodes.drivers.listing import ListedVolume, ListsVolumes

FIELDS = {"size": "Size", "volume_type": "VolumeType", "iops": "Iops", "throughput": "Throughput"}


def device_name(asked: str) -> str:
    """EC2 has no virtio names: vdb is /dev/xvdb."""
    return "/dev/" + re.sub("^vd", "xvd", asked.removeprefix("/dev/"))


def free_device(taken: Iterable[str]) -> str:
    # /dev/sdf and /dev/xvdf are one place.
    letters = {name.rstrip("0123456789")[-1] for name in taken}
    for letter in ascii_lowercase[5:]:
        if letter not in letters:
            return f"/dev/sd{letter}"
    raise DriverError("The server has no device name left for another volume.")


def type_faults(field: str, volume_type: str | None) -> Iterable[Objection]:
    if volume_type not in (None, *AWS_VOLUME_TYPES):
        known = ", ".join(AWS_VOLUME_TYPES)
        yield Objection(field, f'AWS has no volume type "{volume_type}", only {known}.')


def _settings(spec: Volume) -> Item:
    return given(**{name: getattr(spec, field) for field, name in FIELDS.items()})


class Volumes(Tagged[Volume], ListsVolumes):
    sort = VOLUME
    updatable = frozenset({"name", "tags", *FIELDS})
    honours = updatable | {"snapshot", "encrypted", "zone", "image"}
    harmless = {"description": "On AWS a volume keeps no description."}

    def faults(self, spec: Volume) -> Iterable[Objection]:
        yield from type_faults("volume_type", spec.volume_type)
        if spec.image:
            yield Objection("image", "On AWS a server starts from an image, never from a volume.")

    def start(self, spec: Volume, marker: Marker) -> str:
        made = self.ec2(
            "create_volume",
            AvailabilityZone=self.account.zone(spec.zone),
            SnapshotId=spec.snapshot,
            Encrypted=spec.encrypted or None,
            ClientToken=marker.attempt,
            TagSpecifications=self.marked(spec, marker),
            **_settings(spec),
        )
        return str(made[VOLUME.id])

    def change(self, item: Item, spec: Volume) -> None:
        # AWS allows few changes a day, so one that is under way is not asked for again.
        self.add_details([item])
        coming = item.get("Change", {})
        wanted = _settings(spec)
        if any(coming.get(f"Target{name}", item.get(name)) != wanted[name] for name in wanted):
            self.ec2("modify_volume", VolumeId=item[VOLUME.id], **wanted)

    def add_details(self, items: Sequence[Item]) -> None:
        by_id = {item[VOLUME.id]: item for item in items}
        for change in self.ec2.among(CHANGE, "volume-id", by_id):
            if change["ModificationState"] == "modifying" and change[VOLUME.id] in by_id:
                by_id[change[VOLUME.id]].update(State="pending", Change=change)

    def facts(self, item: Item) -> Facts:
        return Facts(zone=item["AvailabilityZone"], size=item["Size"])

    def actual(self, item: Item) -> Mapping[str, Any]:
        return {field: item[name] for field, name in FIELDS.items() if name in item}

    def remove(self, thing_id: str) -> None:
        self.ec2("delete_volume", VolumeId=thing_id)

    def volumes(self) -> list[ListedVolume]:
        return [_listed(item) for item in self.ec2.where(VOLUME, {}) if item["State"] != "deleting"]


def _listed(item: Item) -> ListedVolume:
    volume = item[VOLUME.id]
    held = (each for each in item.get("Attachments", ()) if each["State"] != "detached")
    servers = [each.get(INSTANCE.id, "") for each in held]
    links = {BETWEEN_ENDS.join((volume, server)): server for server in servers}
    return ListedVolume(volume, tags_of(item).get("Name") or volume, item["Size"], links)


class Snapshots(Tagged[Snapshot]):
    sort = SNAPSHOT
    honours = frozenset({"name", "volume"})
    updatable = frozenset({"name"})

    def start(self, spec: Snapshot, marker: Marker) -> str:
        tags = self.marked(spec, marker)
        made = self.ec2("create_snapshot", VolumeId=spec.volume, TagSpecifications=tags)
        return str(made[SNAPSHOT.id])

    def facts(self, item: Item) -> Facts:
        return Facts(size=item["VolumeSize"])

    def remove(self, thing_id: str) -> None:
        self.ec2("delete_snapshot", SnapshotId=thing_id)


class Attachments(Link[Attachment]):
    sort = VOLUME
    honours = frozenset({"volume", "server", "device"})
    note = (
        "On AWS most servers show a volume as /dev/nvme1n1 or the like, whatever device is asked "
        "for. Its id is in the name of its link in /dev/disk/by-id."
    )

    def ends(self, spec: Attachment) -> Sequence[str]:
        return spec.volume, spec.server

    def join(self, spec: Attachment) -> None:
        with self.account.lock(spec.server):
            disks = self.ec2.need(INSTANCE, spec.server).get("BlockDeviceMappings", ())
            taken = [each["DeviceName"] for each in disks]
            device = device_name(spec.device) if spec.device else free_device(taken)
            self.ec2("attach_volume", VolumeId=spec.volume, InstanceId=spec.server, Device=device)

    def shown(self, item: Item, ends: Sequence[str]) -> Thing | None:
        for each in item.get("Attachments", ()):
            if each.get(INSTANCE.id) == ends[1] and each["State"] != "detached":
                if each["State"] == "busy":
                    return Thing("", State.FAILED, message="The server has it mounted. Unmount it.")
                state = State.READY if each["State"] == "attached" else State.PENDING
                return Thing("", state, Facts(device=each["Device"]), {"server": ends[1]})
        return None

    def part(self, item: Item, ends: Sequence[str]) -> None:
        for each in item["Attachments"]:
            if each.get(INSTANCE.id) == ends[1] and each["State"] in ("attaching", "attached"):
                self.ec2(
                    "detach_volume", VolumeId=ends[0], InstanceId=ends[1], Device=each["Device"]
                )
