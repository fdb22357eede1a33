"""Servers. Each is a record, a sidecar and a node, made in that order and removed in reverse."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nodes.drivers.containers import copies, disk, image, node
from nodes.drivers.containers.engine import ROLES, Container
from nodes.drivers.containers.folders import IN_NODE, Folders
from nodes.drivers.containers.handlers import disks
from nodes.drivers.containers.handlers.base import ONE_ZONE, RecordHandler
from nodes.drivers.containers.handlers.groups import group_ids
from nodes.drivers.containers.handlers.key_pairs import key_objections, public_key
from nodes.drivers.containers.handlers.networks import address_objections
from nodes.drivers.containers.network import rules
from nodes.drivers.containers.network.addresses import Addresses
from nodes.drivers.containers.network.layout import Layout
from nodes.drivers.containers.records import (
    DEFAULT,
    NetworkRecord,
    Place,
    PortRecord,
    ServerRecord,
    SubnetRecord,
)
from nodes.drivers.containers.store import Records
from nodes.drivers.contract import DriverError, Facts, Machine, Marker, Objection, State, Thing
from nodes.drivers.kinds import Interface, Server
from nodes.ssh import keys

UNRECORDED = {"user_data": "", "preparation": "", "authorized_keys": (), "management_key": None}
LEAST_RAM = 64


def _hostname(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:63].strip("-") or "node"


def _places(spec: Server, addresses: Addresses, records: Records) -> list[Place]:
    interfaces = spec.interfaces or [Interface()]
    asked = [(one.network, one.subnet, one.address) for one in interfaces if not one.port]
    own, places = iter(addresses.places(asked)), []
    for interface in interfaces:
        if interface.port:
            port = records.get(PortRecord, interface.port)
            places += [place.model_copy(update={"port": port.id}) for place in port.places]
        else:
            places.append(next(own))
    if len({place.address for place in places}) < len(places):
        raise DriverError("Two of the server's interfaces would have the same address.")
    return places


class Servers(RecordHandler[Server, ServerRecord]):
    record_class = ServerRecord
    updatable = frozenset({"name", "flavor", "size", "security_groups", "tags"})
    honours = updatable | {"image", "key_name", "interfaces", "public", "disks", *UNRECORDED}
    harmless = ONE_ZONE | {
        "disks": f"No disk's size is enforced. All but the boot disk are folders under {IN_NODE}.",
        "server_group": "All nodes run on this machine.",
        "instance_profile": "Away from AWS, a profile grants nothing.",
        "metadata_options": "Nodes here have no metadata service.",
        "monitoring": "No metrics are collected.",
    }

    def ignored(self, spec: Server) -> set[str]:
        return super().ignored(spec) - self.honours

    def objections(self, spec: Server) -> Iterable[Objection]:
        yield from key_objections("authorized_keys", spec.authorized_keys)
        yield from address_objections("interfaces", (one.address for one in spec.interfaces))
        yield from disks.objections(spec)
        if spec.size and spec.size.ram < LEAST_RAM:
            yield Objection("flavor", f"A node needs at least {LEAST_RAM} MiB of memory.")

    def details(self, spec: Server, marker: Marker, records: Records) -> dict[str, Any]:
        addresses = self.addresses(records)
        places = _places(spec, addresses, records)
        subnet = records.find(SubnetRecord, places[0].subnet)
        return {
            "groups": group_ids(spec.security_groups or [DEFAULT], marker.owner, records),
            "subnet": self.settings.subnet,
            "address": addresses.on_bridge() if subnet else places[0].address,
            "places": places,
            "public": bool(subnet and subnet.spec.public) if spec.public is None else spec.public,
            "hostname": _hostname(spec.name),
            "user": "debian" if copies.is_debian(spec.boot_image) else "cloud-user",
        }

    def revised(self, old: ServerRecord, spec: Server, records: Records) -> dict[str, Any]:
        groups = group_ids(spec.security_groups or [DEFAULT], old.owner, records)
        if spec.size and (container := self.container(old.id)).running:  # Else when it starts.
            node.resize(self.engine, container, spec.size)
        return {"groups": groups}

    def create(self, spec: Server, marker: Marker) -> Thing:
        self.check(spec)
        image.ensure(self.engine, progress=lambda _: None)
        if (runs := spec.boot_image).startswith(copies.PREFIX):
            copies.Copies(self.engine, self.account).need(runs)
        elif runs != image.NAME:
            image.pull(self.engine, runs)
        named = [public_key(spec.key_name, self.store.load())] if spec.key_name else []
        user_keys = [keys.check_public(key) for key in (*named, *spec.authorized_keys)]
        host_key = keys.generate()
        record = self._reserve(spec, marker, host_key.public)
        try:
            sidecar = self.sidecars.start(record)
            seed = disk.seed(record, spec, user_keys, host_key)
            container = node.create(self.engine, record, runs, sidecar, seed)
            disks.Disks(self.store, self.settings).attach(spec, record.id, marker)
            self.sidecars.refresh()
            self.sidecars.start_behind_firewall(record, container)
        except DriverError:
            self.delete(record.id)
            raise
        return self.read([record.id])[record.id]

    def _reserve(self, spec: Server, marker: Marker, host_key: str) -> ServerRecord:
        with self.changing() as records:
            kept = spec.model_copy(update=UNRECORDED)
            record = self.add(kept, marker, records, host_key=host_key)
            try:
                self.sidecars.bridge.ensure()
            except DriverError:
                self.store.remove(record.id)
                raise
        return record

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        containers = self.engine.containers(account=self.account)
        nodes = {one.server: one for one in containers if one.role == "node"}
        records = self.store.load()
        # A killed worker's last request can make a container after its record was removed.
        strays = {one.server for one in containers}.intersection(ids)
        things = {one: Thing(one, State.PARTIAL) for one in strays}
        for server in filter(None, (records.find(ServerRecord, one) for one in ids)):
            container, thing = nodes.get(server.id), self.thing(server, records)
            thing.facts["running"] = container is not None and container.running
            state, message = node.state(self.engine, server, container)
            actual = {name: each for name, each in thing.actual.items() if name not in UNRECORDED}
            things[server.id] = replace(thing, state=state, actual=actual, message=message)
        return things

    def facts(self, record: ServerRecord, records: Records) -> Facts:
        ends = Layout(records, [record]).ends[record.id]
        facts = Facts(
            address=str(ends[0].address),
            addresses={},
            network=record.places[0].network,
            hostname=record.hostname,
            user=record.user,
            host_key=record.host_key,
            links=[
                link
                for end in ends
                if end.public
                for link in rules.links(end.public[0], record.subnet[1], end.rules)
            ],
        )
        for place in record.places:
            network = records.find(NetworkRecord, place.network)
            name = network.name if network else DEFAULT
            facts["addresses"].setdefault(name, []).append(str(place.address))
        if record.public:
            facts["public_address"] = str(record.address)
        if floating := next((end.floating for end in ends if end.floating), None):
            facts["floating_address"] = str(floating)
        return facts

    def machines(self) -> list[Machine]:
        nodes = self.engine.containers(account=self.account, role="node")
        records = self.store.load()
        return [
            Machine(
                server.id,
                server.name,
                self.facts(server, records) | {"running": one.running},
                server.spec.boot_image,
                server.spec.flavor,
            )
            for one in nodes
            if (server := records.find(ServerRecord, one.server))
            and not one.name.endswith(node.BOOTING)
        ]

    def container(self, server_id: str) -> Container:
        for found in self.engine.containers(account=self.account, server=server_id, role="node"):
            return found
        raise DriverError(f"{server_id} no longer exists.")

    def update(self, thing_id: str, spec: Server) -> Thing:
        super().update(thing_id, spec)
        self.sidecars.refresh()
        return self.read([thing_id])[thing_id]

    def delete(self, thing_id: str) -> None:
        for role in ROLES:
            if role == "sidecar":
                self.sidecars.dismiss(thing_id)
            for one in self.engine.containers(account=self.account, server=thing_id, role=role):
                self.engine.remove(one)
        disks.Disks(self.store, self.settings).release(thing_id)
        # The other nodes must stop trusting the address before the record lets it go.
        self.sidecars.refresh()
        with self.changing() as records:
            self.refuse_if_used(thing_id, records)  # By a volume that was attached meanwhile.
            Folders(self.engine).remove(thing_id)
            self.sidecars.bridge.release(records.find(ServerRecord, thing_id), records)
            self.store.remove(thing_id)
