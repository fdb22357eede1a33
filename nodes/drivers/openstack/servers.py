"""Nova's servers."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final

from nodes.drivers.contract import (
    DriverError,
    Facts,
    Machine,
    Marker,
    Objection,
    Power,
    State,
    Thing,
)
from nodes.drivers.fresh import afresh
from nodes.drivers.kinds import Server
from nodes.drivers.openstack import copies, labels, places, server_parts
from nodes.drivers.openstack.addresses import in_order
from nodes.drivers.openstack.api import NOVA, Row, given, the_one
from nodes.drivers.openstack.base import Base
from nodes.drivers.openstack.errors import Refusal
from nodes.drivers.openstack.ports import first_address
from nodes.drivers.openstack.volumes import encryption_objections

UNFINISHED: Final = "unfinished-"
"""With the attempt, the id of the parts of a server that was never made."""
GOING: Final = "going-"
MOST_USER_DATA: Final = 65535 // 4 * 3
TOO_LONG: Final = f"Nova takes {MOST_USER_DATA} bytes of user data, with Stackyard's own part."
METADATA_KEY: Final = re.compile(r"[a-zA-Z0-9_:. -]+")
BUSY: Final = ("BUILD", "RESIZE", "REVERT_RESIZE", "UNKNOWN")
TASK: Final = "OS-EXT-STS:task_state"
WAKES: Final = {
    "PAUSED": "unpause",
    "SUSPENDED": "resume",
    "SHELVED": "unshelve",
    "SHELVED_OFFLOADED": "unshelve",
}


class Servers(Base[Server]):
    updatable = frozenset({"name", "flavor", "security_groups", "tags"})
    harmless = {
        "instance_profile": "Away from AWS, a profile grants nothing.",
        "metadata_options": "Nova's metadata service has no such options.",
        "monitoring": "No metrics go to CloudWatch.",
    }
    honours = frozenset(Server.model_fields) - {*harmless, "size"}

    def objections(self, spec: Server) -> Iterable[Objection]:
        yield from labels.metadata_objections(spec.tags)
        for key in (key for key in spec.tags if not METADATA_KEY.fullmatch(key)):
            yield Objection("tags", f'"{key}": Nova\'s keys hold only letters, digits and "_:. -".')
        if len(spec.user_data.encode()) > MOST_USER_DATA:
            yield Objection("user_data", TOO_LONG)
        if any(disk.encrypted for disk in spec.disks):
            yield from encryption_objections(self.api, "disks")

    def create(self, spec: Server, marker: Marker) -> Thing:
        api, flavor = self.api, self._flavor(spec)
        sent = afresh(spec) if copies.is_one(api, spec.boot_image) else spec
        user_data = self.driver.user_data(sent).encode()
        if len(user_data) > MOST_USER_DATA:
            raise DriverError(TOO_LONG)
        disks = [server_parts.mapping(api, spec, disk, flavor) for disk in spec.disks]
        fields = {
            "name": spec.name,
            "flavorRef": flavor["id"],
            "imageRef": None if any(disk.boot for disk in spec.disks) else spec.image,
            "key_name": spec.key_name,
            "user_data": base64.b64encode(user_data).decode() or None,
            "availability_zone": places.server_zone(api, spec.zone),
            "block_device_mapping_v2": disks or None,
            "tags": [labels.NOTE + marker.attempt],
        }
        ports, notes = server_parts.make_ports(api, spec, marker.attempt)
        fields["networks"] = [{"port": port["id"]} for port in ports]
        fields["metadata"] = labels.joined(spec.tags, notes)
        hints = {"group": spec.server_group} if spec.server_group else None
        body = given({"server": given(fields), "os:scheduler_hints": hints})
        version = "2.67" if any("volume_type" in disk for disk in disks) else NOVA
        server_id = api.servers.call("POST", body=body, microversion=version)["server"]["id"]
        server_parts.hand_over(api, marker.attempt, server_id)
        return Thing(server_id, State.PENDING)

    def find(self, spec: Server, marker: Marker) -> Thing | None:
        rows = self.api.servers.list(tags=labels.NOTE + marker.attempt)
        if rows:
            server_parts.hand_over(self.api, marker.attempt, rows[0]["id"])
        thing_id = rows[0]["id"] if rows else UNFINISHED + marker.attempt
        return self.read([thing_id]).get(thing_id)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        things = {
            each: Thing(each, State.PARTIAL)
            for each in ids
            if each.startswith(UNFINISHED)
            if any(server_parts.parts(self.api, each.removeprefix(UNFINISHED)))
        }
        rows = self.api.servers.several(each for each in ids if not each.startswith(UNFINISHED))
        gone = set(ids) - {row["id"] for row in rows}
        server_parts.remove(self.api, *(GOING + each for each in gone))  # The end of `delete`.
        things |= {row["id"]: thing for row in rows if (thing := self._unsettled(row))}
        settled = [row for row in rows if row["id"] not in things]
        ports = self.api.ports.where("device_id", (row["id"] for row in settled))
        addresses = self.api.addresses.own() if settled else []
        for row in settled:
            its_ports = in_order(row, (port for port in ports if port["device_id"] == row["id"]))
            facts = _facts(row, its_ports, addresses)
            things[row["id"]] = Thing(row["id"], facts=facts, actual=_actual(row, its_ports))
        return things

    def _unsettled(self, row: Row) -> Thing | None:
        """Also sees through a resize that `update` began, and no other."""
        wanted, pending = labels.notes_of(row).get("resize"), Thing(row["id"], State.PENDING)
        if row["status"] in BUSY or row.get(TASK):
            return pending
        if row["status"] == "ERROR":
            fault = row.get("fault", {}).get("message", "")
            return Thing(row["id"], State.FAILED, message=f"Nova reports an error. {fault}".strip())
        if not wanted:
            return None
        if row["status"] == "VERIFY_RESIZE":
            self._confirm(row["id"])
            return pending
        if row["flavor"]["original_name"] != wanted:
            message = f"Nova could not resize the server to {wanted}. Perhaps no host has room."
            return Thing(row["id"], State.FAILED, message=message)
        self.api.servers.delete(row["id"], "metadata", f"{labels.NOTE}resize")
        return None

    def _confirm(self, server_id: str) -> None:
        try:
            self.api.servers.call("POST", server_id, "action", body={"confirmResize": None})
        except Refusal as refusal:
            if refusal.status not in (400, 409):  # Its status lags behind an earlier confirmation.
                raise

    def update(self, thing_id: str, spec: Server) -> Thing:
        servers, pending = self.api.servers, Thing(thing_id, State.PENDING)
        row = servers.get(thing_id)
        kept = labels.notes_of(row)
        if row["status"] in ("RESIZE", "VERIFY_RESIZE") and "resize" in kept:
            if kept["resize"] == spec.flavor:  # It was the last step of this very update.
                return pending
            self._unsettled(row)
            raise DriverError("An earlier resize of the server is still ending.", passing=True)
        flavor = self._flavor(spec) if row["flavor"]["original_name"] != spec.flavor else None
        notes = {key: value for key, value in kept.items() if key == "port"}
        notes |= server_parts.set_groups(self.api, spec, thing_id)
        servers.change(row, {"name": spec.name})
        metadata = labels.joined(spec.tags, notes | ({"resize": flavor["name"]} if flavor else {}))
        if metadata != row["metadata"]:
            servers.call("PUT", thing_id, "metadata", body={"metadata": metadata})
        if flavor:
            servers.call("POST", thing_id, "action", body={"resize": {"flavorRef": flavor["id"]}})
        return pending

    def delete(self, thing_id: str) -> None:
        if thing_id.startswith(UNFINISHED):
            server_parts.remove(self.api, thing_id.removeprefix(UNFINISHED))
            return
        self.api.servers.delete(thing_id)  # First, so that a locked one keeps its parts.
        server_parts.hand_over(self.api, thing_id, GOING + thing_id)
        if not self.api.servers.find(thing_id):
            server_parts.remove(self.api, GOING + thing_id)

    def power(self, server_id: str, action: Power) -> None:
        """Nova refuses to start what runs, and to stop what has stopped."""
        status = self.api.servers.get(server_id)["status"]
        if (action, status) in (("start", "ACTIVE"), ("stop", "SHUTOFF")):
            return
        bodies: dict[Power, Row] = {
            "start": {WAKES.get(status, "os-start"): None},
            "stop": {"os-stop": None},
            "reboot": {"reboot": {"type": "SOFT"}},
        }
        self.api.servers.call("POST", server_id, "action", body=bodies[action])

    def machines(self) -> list[Machine]:
        rows, addresses, ports = (
            self.api.servers.list(),
            self.api.addresses.own(),
            defaultdict(list),
        )
        for port in self.api.ports.own():
            ports[port["device_id"]].append(port)
        return [
            Machine(
                row["id"],
                row["name"],
                _facts(row, in_order(row, ports[row["id"]]), addresses),
                row["image"]["id"] if row["image"] else "",
                row["flavor"]["original_name"],
                _attempt(row),
            )
            for row in rows
        ]

    def _flavor(self, spec: Server) -> Row:
        return the_one(self.api.flavors.list(is_public="none"), "flavor", spec.flavor)


def _attempt(row: Row) -> str:
    marks = (tag for tag in row["tags"] if tag.startswith(labels.NOTE))
    return str(next(marks, "").removeprefix(labels.NOTE))


def _facts(row: Row, ports: list[Row], addresses: Sequence[Row]) -> Facts:
    facts = Facts(
        running=row["status"] in ("ACTIVE", "VERIFY_RESIZE"),
        zone=row.get("OS-EXT-AZ:availability_zone") or "",
        addresses={
            network: [each["addr"] for each in listed if each.get("OS-EXT-IPS:type") != "floating"]
            for network, listed in row["addresses"].items()
        },
    )
    if ports:
        facts["address"], facts["network"] = first_address(ports[0]), ports[0]["network_id"]
    own = [each for each in addresses if each["description"] == labels.part_of(row["id"])]
    pointed = [
        a for port in ports for a in addresses if a["port_id"] == port["id"] and a not in own
    ]
    if own:
        facts["public_address"] = own[0]["floating_ip_address"]
    if pointed:
        facts["floating_address"] = pointed[0]["floating_ip_address"]
    return facts


def _actual(row: Row, ports: list[Row]) -> dict[str, Any]:
    actual = {
        "name": row["name"],
        "flavor": row["flavor"]["original_name"],
        "tags": labels.tags_of(row),
    }
    if own := [port for port in ports if port["description"] == labels.part_of(row["id"])]:
        actual["security_groups"] = server_parts.groups_on(own, labels.notes_of(row))
    return actual
