"""Servers. Each is a record, a sidecar and a node, made in that order and removed in reverse."""

import re
from collections.abc import Iterable, Mapping, Sequence

from nodes.drivers.containers import disk, image, node, rules
from nodes.drivers.containers.engine import ROLES, Container
from nodes.drivers.containers.groups import group_id, network_objections
from nodes.drivers.containers.handler import RecordHandler
from nodes.drivers.containers.key_pairs import key_objections, public_key
from nodes.drivers.containers.records import DEFAULT, GroupRecord, ServerRecord, Snapshot
from nodes.drivers.contract import DriverError, Facts, Marker, Objection, State, Thing
from nodes.drivers.kinds import Server
from nodes.ssh import keys

UNRECORDED = {"user_data": "", "authorized_keys": (), "management_key": None}
LEAST_RAM = 64


def _hostname(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:63].strip("-") or "node"


def _group_ids(spec: Server, owner: str, snapshot: Snapshot) -> tuple[str, ...]:
    return tuple(group_id(name, owner, snapshot) for name in spec.security_groups or [DEFAULT])


class Servers(RecordHandler[Server]):
    record_class = ServerRecord
    updatable = frozenset({"name", "flavor", "size", "security_groups", "tags"})
    honours = updatable | {"image", "key_name", "interfaces", *UNRECORDED}
    harmless = {"zone": "All nodes run on this machine, so the zone has no effect."}

    def objections(self, spec: Server) -> Iterable[Objection]:
        yield from key_objections("authorized_keys", spec.authorized_keys)
        yield from network_objections("interfaces", (one.network for one in spec.interfaces))
        if len(spec.interfaces) > 1:
            yield Objection("interfaces", "A node on this provider has one interface.")
        if any(one.subnet or one.port or one.address for one in spec.interfaces):
            yield Objection("interfaces", "This provider has no subnets, ports or fixed addresses.")
        if spec.size and spec.size.ram < LEAST_RAM:
            yield Objection("flavor", f"A node needs at least {LEAST_RAM} MiB of memory.")

    def create(self, spec: Server, marker: Marker) -> Thing:
        self.check(spec)
        image.ensure(self.engine, progress=lambda _: None)
        if spec.image != image.NAME:
            image.pull(self.engine, spec.image)
        named = [public_key(spec.key_name, self.records.load())] if spec.key_name else []
        user_keys = [keys.check_public(key) for key in (*named, *spec.authorized_keys)]
        host_key, fence = keys.generate(), self.sidecars.fence()
        record = self._reserve(spec, marker, host_key.public)
        try:
            sidecar = self.sidecars.start(record)
            self.bridge.steady(record)
            seed = disk.seed(record, spec, user_keys, host_key)
            container = node.create(self.engine, record, sidecar, seed)
            with self.engine.lock():
                self.sidecars.enforce(fence)
            self._start_behind_firewall(record, container)
        except DriverError:
            self.delete(record.id)
            raise
        return self.read([record.id])[record.id]

    def _reserve(self, spec: Server, marker: Marker, host_key: str) -> ServerRecord:
        with self.engine.lock():
            snapshot = self.records.load()
            record = ServerRecord(
                id=self.id_for(marker),
                account=self.account,
                owner=marker.owner,
                spec=spec.model_copy(update=UNRECORDED),
                groups=_group_ids(spec, marker.owner, snapshot),
                subnet=self.bridge.settings.subnet,
                address=self.bridge.free_address(snapshot),
                hostname=_hostname(spec.name),
                user="debian" if spec.image == image.NAME else "cloud-user",
                host_key=host_key,
            )
            self.records.save(record)
            try:
                self.bridge.ensure()
            except DriverError:
                self.records.remove(record.id)
                raise
        return record

    def _start_behind_firewall(self, record: ServerRecord, container: str) -> None:
        # Podman would start a stopped sidecar along with the node, and it might have no rules.
        if not self.sidecars.guards(record.id):
            raise DriverError("The node's firewall did not start.")
        with self.engine.calling() as api:
            api.start(container)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        containers = self.engine.containers(account=self.account)
        nodes = {one.server: one for one in containers if one.role == "node"}
        snapshot = self.records.load()
        servers, groups = snapshot.of(ServerRecord), snapshot.of(GroupRecord)
        # A killed worker's last request can make a container after its record was removed.
        strays = {one.server for one in containers}.intersection(ids)
        return {one: Thing(one, State.PARTIAL) for one in strays} | {
            one: self._thing(servers[one], nodes.get(one), groups) for one in ids if one in servers
        }

    def _thing(
        self, server: ServerRecord, container: Container | None, groups: Mapping[str, GroupRecord]
    ) -> Thing:
        facts = Facts(
            address=str(server.address),
            addresses={DEFAULT: [str(server.address)]},
            hostname=server.hostname,
            user=server.user,
            host_key=server.host_key,
            links=rules.links(server.address, server.subnet[1], rules.applying_to(server, groups)),
            running=container is not None and container.running,
        )
        state, message = node.state(self.engine, server, container)
        actual = server.spec.model_dump(mode="json", exclude={*UNRECORDED, *self.harmless})
        return Thing(server.id, state, facts, actual, message)

    def container(self, server_id: str) -> Container:
        for found in self.engine.containers(account=self.account, server=server_id, role="node"):
            return found
        raise DriverError(f"{server_id} no longer exists.")

    def update(self, thing_id: str, spec: Server) -> Thing:
        self.check(spec)
        fence = self.sidecars.fence()
        with self.engine.lock():
            snapshot = self.records.load()
            old = snapshot.get(ServerRecord, thing_id)
            groups = _group_ids(spec, old.owner, snapshot)
            if spec.size:
                node.resize(self.engine, self.container(thing_id), spec.size)
            changes = {field: getattr(spec, field) for field in self.updatable}
            self.records.save(old.changed(spec=old.spec.model_copy(update=changes), groups=groups))
            self.sidecars.enforce(fence)
        return self.read([thing_id])[thing_id]

    def delete(self, thing_id: str) -> None:
        fence = self.sidecars.fence()
        for role in ROLES:
            if role == "sidecar":
                self.sidecars.dismiss(thing_id)
            for one in self.engine.containers(account=self.account, server=thing_id, role=role):
                self.engine.remove(one)
        with self.engine.lock():
            # The other nodes must stop trusting the address before the record lets it go.
            self.sidecars.enforce(fence)
            snapshot = self.records.load()
            self.bridge.release(snapshot.of(ServerRecord).get(thing_id), snapshot)
            self.records.remove(thing_id)
