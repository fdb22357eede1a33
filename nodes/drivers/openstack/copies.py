"""Images that are made of servers. That of a server on a volume only points at snapshots."""

import json
from typing import Final

from nodes.drivers.contract import Marker, State, Thing
from nodes.drivers.openstack.api import Api, Row, unless_gone

MARKER: Final = "stackyard_marker"
UNDER_WAY: Final = {"queued", "saving", "uploading", "importing", "creating"}


def make(api: Api, server_id: str, name: str, marker: Marker) -> Thing:
    action = {"createImage": {"name": name, "metadata": {MARKER: marker.attempt}}}
    made = api.servers.call("POST", server_id, "action", body=action)
    return Thing(made["image_id"], State.PENDING)


def find(api: Api, name: str, marker: Marker) -> Thing | None:
    for row in _rows(api, name, marker):
        statuses = {each["status"] for each in (row, *api.snapshots.several(_snapshots(row)))}
        if broken := statuses - UNDER_WAY - {"active", "available"}:
            return Thing(row["id"], State.FAILED, message=f"The image's status is {min(broken)}.")
        return Thing(row["id"], State.PENDING if statuses & UNDER_WAY else State.READY)
    return None


def delete(api: Api, name: str, marker: Marker) -> None:
    for row in _rows(api, name, marker):
        for snapshot in api.snapshots.several(_snapshots(row)):
            if snapshot["status"] != "deleting":
                api.snapshots.delete(snapshot["id"])
        api.images.delete(row["id"])


def is_one(api: Api, image: str) -> bool:
    with unless_gone():
        return MARKER in api.images.call("GET", image)
    return False


def _rows(api: Api, name: str, marker: Marker) -> list[Row]:
    """By name too, since the marker is inherited by others' images of the image's servers."""
    return api.images.list(name=name, owner=api.project, **{MARKER: marker.attempt})


def _snapshots(image: Row) -> list[str]:
    disks = json.loads(image.get("block_device_mapping") or "[]")
    return [disk["snapshot_id"] for disk in disks if disk.get("snapshot_id")]
