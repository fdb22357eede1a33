"""The disks that a server starts with. All but the boot disk are volumes."""

from collections.abc import Iterator

from nodes.drivers.containers.handlers.storage import Attachments, Volumes, device_objections
from nodes.drivers.containers.records import AttachmentRecord, VolumeRecord
from nodes.drivers.containers.settings import ContainerSettings
from nodes.drivers.containers.store import Store
from nodes.drivers.contract import Marker, Objection
from nodes.drivers.kinds import Attachment, Server, Volume


def objections(spec: Server) -> Iterator[Objection]:
    for disk in spec.disks:
        yield from device_objections("disks", disk.device)
        if disk.boot and (disk.volume or disk.snapshot):
            yield Objection("disks", "A node here starts from an image, not a volume or snapshot.")
            return
        if disk.image and not disk.boot:
            yield Objection("disks", "Only the boot disk can be made from an image.")
        if disk.encrypted:
            yield Objection("disks", "This provider does not encrypt disks.")
        if not (disk.goes_with_server or disk.volume):
            reason = "A disk that is made for a node goes with it. Declare a volume to keep data."
            yield Objection("disks", reason)
    if not spec.boot_image:
        yield Objection("image", "A node here needs an image.")


class Disks:
    def __init__(self, store: Store, settings: ContainerSettings) -> None:
        self.store = store
        self.volumes = Volumes(store, settings)
        self.attachments = Attachments(store, settings)

    def attach(self, spec: Server, server_id: str, marker: Marker) -> None:
        disks = [disk for disk in spec.disks if not disk.boot]
        # Those that name a device come first, so that no other takes it.
        for number, disk in enumerate(sorted(disks, key=lambda disk: not disk.device)):
            own = marker._replace(attempt=f"{marker.attempt}/{number}")
            new = Volume(name=f"{spec.name} disk {number}", size=disk.size, snapshot=disk.snapshot)
            volume = disk.volume or self.volumes.create(new, own, goes_with=server_id).id
            link = Attachment(volume=volume, server=server_id, device=disk.device)
            self.attachments.create(link, own)

    def release(self, server_id: str) -> None:
        """Takes back every volume that the server has, and removes those that were made for it."""
        records = self.store.load()
        for link in records.all(AttachmentRecord):
            if link.spec.server == server_id:
                self.attachments.delete(link.id)
        for volume in records.all(VolumeRecord):
            if volume.goes_with == server_id:
                self.volumes.delete(volume.id)
