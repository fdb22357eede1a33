"""Volumes, their snapshots and their attachments."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from itertools import product
from string import ascii_lowercase
from typing import Any, TypeVar

from nodes.drivers.containers import errands
from nodes.drivers.containers.folders import CONTENT, IN_NODE, Folders
from nodes.drivers.containers.handlers.base import ONE_ZONE, RecordHandler
from nodes.drivers.containers.records import (
    AttachmentRecord,
    FolderRecord,
    ServerRecord,
    SnapshotRecord,
    VolumeRecord,
)
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import DriverError, Facts, Marker, Objection, S, State, Thing
from nodes.drivers.kinds import Attachment, Snapshot, Volume
from nodes.drivers.listing import ListedVolume, ListsVolumes

F = TypeVar("F", bound=FolderRecord)
SPEED = "A volume is as fast as this machine's disk."


def device_objections(field: str, device: str | None) -> Iterable[Objection]:
    if device and not re.fullmatch(r"(/dev/)?\w{1,32}", device, re.ASCII):
        yield Objection(field, f'"{device}" is not the name of a device, such as /dev/vdb.')


class FolderHandler(RecordHandler[S, F]):
    """The content is handled between two writes of the record, and outside of the lock."""

    @property
    def folders(self) -> Folders:
        return Folders(self.engine)

    @abstractmethod
    def fill(self, record: F, records: Records) -> None: ...

    def empty(self, record: F) -> None:
        self.folders.remove(record.id)

    def state(self, record: F) -> State:
        return State.READY if record.whole else State.PARTIAL

    def create(self, spec: S, marker: Marker, **more: Any) -> Thing:
        self.check(spec)
        with self.changing() as records:
            record = self.add(spec, marker, records, **more)
        try:
            self.fill(record, records)
        except DriverError:
            self.delete(record.id)
            raise
        with self.changing() as records:
            record = records.get(self.record_class, record.id).changed(whole=True)
            self.store.save(record)
        return self.thing(record, records)

    def delete(self, thing_id: str) -> None:
        with self.changing() as records:
            self.refuse_if_used(thing_id, records)
            if (record := records.find(self.record_class, thing_id)) is None:
                return
            if record.whole:  # From here on, nothing takes it up.
                self.store.save(record.changed(whole=False))
        errands.clear(self.engine, self.account, thing_id)
        self.empty(record)
        super().delete(thing_id)


def _whole(kind: type[F], thing_id: str, records: Records) -> F:
    record = records.get(kind, thing_id)
    if not record.whole:
        raise DriverError(f"The {kind.noun()} {record.name} is being made or removed.")
    return record


class Volumes(FolderHandler[Volume, VolumeRecord], ListsVolumes):
    record_class = VolumeRecord
    updatable = frozenset({"name", "size", "description", "tags"})
    honours = updatable | {"snapshot"}
    harmless = ONE_ZONE | dict.fromkeys(("volume_type", "iops", "throughput"), SPEED)
    note = (
        f"It is a folder, not a block device: a node finds it under {IN_NODE}, with nothing to "
        "format or mount. Its size is not enforced."
    )

    def details(self, spec: Volume, marker: Marker, records: Records) -> dict[str, Any]:
        least = _whole(SnapshotRecord, spec.snapshot, records).size if spec.snapshot else 1
        if spec.size is not None and spec.size < least:
            raise DriverError(f"The volume needs at least {least} GiB.")
        return {"size": spec.size or least}

    def revised(self, old: VolumeRecord, spec: Volume, records: Records) -> dict[str, Any]:
        return {"size": spec.size or old.size}

    def fill(self, record: VolumeRecord, records: Records) -> None:
        if record.spec.snapshot:
            self.folders.copy(record.spec.snapshot, CONTENT, to=record)

    def facts(self, record: VolumeRecord, records: Records) -> Facts:
        return Facts(size=record.size)

    def volumes(self) -> list[ListedVolume]:
        records = self.store.load()
        links = {a.spec.volume: {a.id: a.spec.server} for a in records.all(AttachmentRecord)}
        return [
            ListedVolume(each.id, each.spec.name, each.size, links.get(each.id, {}))
            for each in records.all(VolumeRecord)
        ]


class Snapshots(FolderHandler[Snapshot, SnapshotRecord]):
    record_class = SnapshotRecord
    honours = frozenset(Snapshot.model_fields)
    note = "It is a copy of the volume's files, made one by one while its node runs on."

    def details(self, spec: Snapshot, marker: Marker, records: Records) -> dict[str, Any]:
        return {"size": _whole(VolumeRecord, spec.volume, records).size}

    def fill(self, record: SnapshotRecord, records: Records) -> None:
        where = _whereabouts(record.spec.volume, records)
        self.folders.copy(*where, to=record)
        if _whereabouts(record.spec.volume, self.store.load()) != where:
            raise DriverError("The volume was moved while it was copied.", passing=True)

    def facts(self, record: SnapshotRecord, records: Records) -> Facts:
        return Facts(size=record.size)


def _whereabouts(volume: str, records: Records) -> tuple[str, str]:
    """The thing that has the volume's content, and under which name."""
    _whole(VolumeRecord, volume, records)
    for link in records.all(AttachmentRecord):
        if link.spec.volume == volume:
            if not link.whole:
                raise DriverError("The volume is being attached or detached.", passing=True)
            return link.spec.server, link.folder
    return volume, CONTENT


class Attachments(FolderHandler[Attachment, AttachmentRecord]):
    record_class = AttachmentRecord
    ends = {"server": ServerRecord}
    honours = frozenset(Attachment.model_fields)
    note = (
        f"The node gets no block device. The volume shows as a folder with the device's name: "
        f"{IN_NODE}/vdb for /dev/vdb, which is also the first where no device is named."
    )

    def objections(self, spec: Attachment) -> Iterable[Objection]:
        return device_objections("device", spec.device)

    def details(self, spec: Attachment, marker: Marker, records: Records) -> dict[str, Any]:
        _whole(VolumeRecord, spec.volume, records)
        taken = {a.folder for a in records.all(AttachmentRecord) if a.spec.server == spec.server}
        usual = ("".join(parts) for parts in product(["vd", "vda"], ascii_lowercase[1:]))
        for folder in [spec.device.removeprefix("/dev/")] if spec.device else usual:
            if folder not in taken:
                return {"folder": folder}
        raise DriverError(f"The server already has a volume at {IN_NODE}/{folder}.")

    def fill(self, record: AttachmentRecord, records: Records) -> None:
        volume, server = record.spec.volume, record.spec.server
        last = records.get(VolumeRecord, volume).last_server
        if last != server:
            if records.find(ServerRecord, last):
                self.folders.renew(record)
            with self.changing() as now:
                self.store.save(now.get(VolumeRecord, volume).changed(last_server=server))
        self.folders.attach(record)

    def empty(self, record: AttachmentRecord) -> None:
        self.folders.detach(record)

    def facts(self, record: AttachmentRecord, records: Records) -> Facts:
        return Facts(device=f"{IN_NODE}/{record.folder}")
