"""Images that are made of instances."""

from nodes.drivers.aws import tags
from nodes.drivers.aws.account import Account
from nodes.drivers.aws.api import Item
from nodes.drivers.aws.ec2 import IMAGE, INSTANCE, SNAPSHOT, state_of
from nodes.drivers.aws.errors import unless_absent
from nodes.drivers.aws.tags import MARKER, USER, tags_of
from nodes.drivers.contract import Marker, State, Thing

STATES = {"available": State.READY, "pending": State.PENDING, "transient": State.PENDING}


def make(account: Account, server_id: str, name: str, marker: Marker) -> Thing:
    server = account.ec2.need(INSTANCE, server_id)
    marks = account.marks(marker) | {USER: tags_of(server).get(USER, "")}
    devices = {disk["DeviceName"] for disk in server["BlockDeviceMappings"]}
    made = account.ec2(
        "create_image",
        InstanceId=server_id,
        Name=name,
        NoReboot=True,
        BlockDeviceMappings=[
            {"DeviceName": device, "NoDevice": ""}
            for device in sorted(devices - {server["RootDeviceName"]})
        ],
        TagSpecifications=tags.specified(IMAGE.type, marks),
    )
    return Thing(made[IMAGE.id], State.PENDING)


def find(account: Account, marker: Marker) -> Thing | None:
    for image in _own(account, marker):
        reason = image.get("StateReason", {}).get("Message", "")
        return Thing(image[IMAGE.id], STATES.get(state_of(image), State.FAILED), message=reason)
    return None


def delete(account: Account, marker: Marker) -> None:
    """Its snapshot outlives it, and costs money. It is marked first, to be found after a crash."""
    for image in _own(account, marker):
        for disk in image["BlockDeviceMappings"]:
            if snapshot_id := disk.get("Ebs", {}).get(SNAPSHOT.id):
                account.ec2.retag(snapshot_id, {}, {MARKER: marker.attempt})
        with unless_absent("InvalidAMIID.Unavailable"):
            account.ec2("deregister_image", ImageId=image[IMAGE.id])
    for snapshot in account.ec2.where(SNAPSHOT, {f"tag:{MARKER}": marker.attempt}):
        with unless_absent():
            account.ec2("delete_snapshot", SnapshotId=snapshot[SNAPSHOT.id])


def _own(account: Account, marker: Marker) -> list[Item]:
    images = account.ec2.where(IMAGE, {f"tag:{MARKER}": marker.attempt})
    return [image for image in images if state_of(image) != "deregistered"]
