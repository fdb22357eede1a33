"""Cinder's volumes, and their attachments, which go through Nova."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

from nodes.drivers.contract import DriverError, Facts, Marker, Objection, S, State, Thing
from nodes.drivers.kinds import Attachment, Snapshot, Volume
from nodes.drivers.listing import ListedVolume, ListsVolumes
from nodes.drivers.openstack import labels, places
from nodes.drivers.openstack.api import Api, Row, unless_gone
from nodes.drivers.openstack.base import Base, ends

AT_REST: Final = ("available", "in-use")
CINDERS_OWN: Final = ("readonly", "attached_mode")
ATTACHMENTS: Final = "os-volume_attachments"
BY_TYPE: Final = "A volume's speed follows from its type."


def encryption_objections(api: Api, field: str) -> Iterator[Objection]:
    if not api.settings.encrypted_volume_type:
        yield Objection(field, 'Encryption needs the provider\'s setting "encrypted volume type".')


class _InCinder(Base[S]):
    def make(self, fields: Row, tags: Mapping[str, str], marker: Marker) -> Thing:
        metadata = labels.joined(tags, {"marker": marker.attempt})
        return self.thing(self.api.volumes.create(fields | {"metadata": metadata}))

    def find(self, spec: S, marker: Marker) -> Thing | None:
        rows = self.api.volumes.list(metadata=str(labels.joined({}, {"marker": marker.attempt})))
        mine = (row for row in rows if labels.notes_of(row).get("marker") == marker.attempt)
        return next(map(self.thing, mine), None)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {row["id"]: self.thing(row) for row in self.api.volumes.several(ids)}

    def delete(self, thing_id: str) -> None:
        row = self.api.volumes.find(thing_id)
        if not row or row["status"] == "deleting":
            return
        if row["status"] != "available" and not row["status"].startswith("error"):
            # A server that has just gone lets go of its volumes a moment later.
            raise DriverError(f"The volume is still {row['status']}.", passing=True)
        self.api.volumes.delete(thing_id)

    def thing(self, row: Row) -> Thing:
        facts = Facts(size=row["size"], zone=row["availability_zone"])
        if row["status"].startswith("error"):
            return Thing(row["id"], State.FAILED, facts, message=self._fault(row))
        actual = {
            "name": row["name"],
            "size": row["size"],
            "description": row["description"] or "",
            "tags": {k: v for k, v in labels.tags_of(row).items() if k not in CINDERS_OWN},
        }
        state = State.READY if row["status"] in AT_REST else State.PENDING
        return Thing(row["id"], state, facts, {k: actual[k] for k in actual.keys() & self.honours})

    def _fault(self, row: Row) -> str:
        params = {"resource_uuid": row["id"], "limit": 1}
        said = self.api.session.request(
            "Cinder", "GET", "/messages", params=params, microversion="3.5"
        )["messages"]
        return " ".join([f"Cinder reports {row['status']}.", *(m["user_message"] for m in said)])


class Volumes(_InCinder[Volume], ListsVolumes):
    updatable = frozenset({"name", "size", "description", "tags"})
    honours = updatable | {"snapshot", "image", "volume_type", "encrypted", "zone"}
    harmless = dict.fromkeys(("iops", "throughput"), BY_TYPE)

    def objections(self, spec: Volume) -> Iterable[Objection]:
        yield from labels.metadata_objections(spec.tags)
        if spec.encrypted:
            yield from encryption_objections(self.api, "encrypted")

    def create(self, spec: Volume, marker: Marker) -> Thing:
        fields = {
            "name": spec.name,
            "description": spec.description,
            "size": spec.size,
            "imageRef": spec.image,
            "volume_type": places.volume_type(self.api, spec.volume_type, spec.encrypted),
            "availability_zone": places.volume_zone(self.api, spec.zone),
        }
        if spec.snapshot:
            copy = self.api.volumes.find(spec.snapshot)
            source = copy or self.api.snapshots.get(spec.snapshot)
            fields["source_volid" if copy else "snapshot_id"] = source["id"]
            fields["size"] = spec.size or source["size"]
        return self.make(fields, spec.tags, marker)

    def update(self, thing_id: str, spec: Volume) -> Thing:
        volumes = self.api.volumes
        row = volumes.get(thing_id)
        kept = {key: value for key, value in row["metadata"].items() if key in CINDERS_OWN}
        metadata = labels.joined(spec.tags | kept, labels.notes_of(row))
        volumes.change(
            row, {"name": spec.name, "description": spec.description, "metadata": metadata}
        )
        if spec.size and spec.size > row["size"] and row["status"] != "extending":
            volumes.call("POST", thing_id, "action", body={"os-extend": {"new_size": spec.size}})
        return self.thing(volumes.get(thing_id))

    def volumes(self) -> list[ListedVolume]:
        return [
            ListedVolume(
                row["id"],
                row["name"] or row["id"],
                row["size"],
                {f"{on['server_id']}:{row['id']}": on["server_id"] for on in row["attachments"]},
            )
            for row in self.api.volumes.list()
            if row["status"] != "deleting"
        ]


class Snapshots(_InCinder[Snapshot]):
    honours = frozenset(Snapshot.model_fields)
    note = "It is kept as a copy of the volume, since Cinder's snapshots cannot outlive theirs."

    def create(self, spec: Snapshot, marker: Marker) -> Thing:
        size = self.api.volumes.get(spec.volume)["size"]
        return self.make({"name": spec.name, "source_volid": spec.volume, "size": size}, {}, marker)


class Attachments(Base[Attachment]):
    """Its id is "server:volume"."""

    honours = frozenset({"volume", "server"})
    harmless = {
        "device": "Nova names the device. Find it under /dev/disk/by-id by the volume's id."
    }

    def create(self, spec: Attachment, marker: Marker) -> Thing:
        if present := self.find(spec, marker):
            return present
        status = self.api.volumes.get(spec.volume)["status"]
        if status not in AT_REST:
            raise DriverError(f"The volume is still {status}.", passing=True)
        body = {"volumeAttachment": {"volumeId": spec.volume}}
        self.api.servers.call("POST", spec.server, ATTACHMENTS, body=body)
        return Thing(f"{spec.server}:{spec.volume}", State.PENDING)

    def find(self, spec: Attachment, marker: Marker) -> Thing | None:
        return next(iter(self.read([f"{spec.server}:{spec.volume}"]).values()), None)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        volumes = {row["id"]: row for row in self.api.volumes.several(ends(i)[1] for i in ids)}
        things = (
            self._thing(server, volumes[volume])
            for server, volume in map(ends, ids)
            if volume in volumes
        )
        return {thing.id: thing for thing in things if thing}

    def _thing(self, server: str, volume: Row) -> Thing | None:
        link = f"{server}:{volume['id']}"
        for each in volume["attachments"]:
            if each["server_id"] == server and volume["status"] == "in-use":
                facts = Facts(device=each["device"] or "")
                return Thing(link, facts=facts, actual={"server": server, "volume": volume["id"]})
        with unless_gone():  # Nova knows of it before Cinder does, and after.
            self.api.servers.call("GET", server, ATTACHMENTS, volume["id"])
            return Thing(link, State.PENDING)
        return None

    def delete(self, thing_id: str) -> None:
        server, volume = ends(thing_id)
        row = self.api.volumes.find(volume)
        thing = self._thing(server, row) if row else None
        if not row or not thing or row["status"] in ("detaching", "available"):
            return
        if thing.state is State.PENDING:
            raise DriverError(f"The volume is still {row['status']}.", passing=True)
        self.api.servers.delete(server, ATTACHMENTS, volume)
