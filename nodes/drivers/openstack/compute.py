"""Nova's lesser things: key pairs, flavors and server groups."""

import uuid
from collections.abc import Iterable, Mapping, Sequence

from nodes.drivers.contract import Marker, Objection, State, Thing
from nodes.drivers.kinds import Flavor, KeyPair, ServerGroup, Size
from nodes.drivers.openstack import labels
from nodes.drivers.openstack.api import NOVA, Api, Row
from nodes.drivers.openstack.base import Base

SPECS = "os-extra_specs"
EPHEMERAL = "OS-FLV-EXT-DATA:ephemeral"
PUBLIC = "os-flavor-access:is_public"


def size_of(row: Row) -> Size:
    return Size(ram=row["ram"], vcpus=row["vcpus"], disk=row["disk"], swap=row["swap"] or 0)


def properties_of(api: Api, flavor_id: str) -> dict[str, str]:
    return dict(api.flavors.call("GET", flavor_id, SPECS)["extra_specs"])


def set_properties(api: Api, flavor_id: str, wanted: dict[str, str]) -> None:
    present = properties_of(api, flavor_id)
    for key in present.keys() - wanted.keys():
        api.flavors.delete(flavor_id, SPECS, key)
    if wanted.items() - present.items():
        api.flavors.call("POST", flavor_id, SPECS, body={"extra_specs": wanted})


def open_to_project(api: Api, flavor_id: str) -> None:
    granted = api.flavors.call("GET", flavor_id, "os-flavor-access")["flavor_access"]
    if api.project not in {each["tenant_id"] for each in granted}:
        access = {"addTenantAccess": {"tenant": api.project}}
        api.flavors.call("POST", flavor_id, "action", body=access)


def key_pairs(api: Api) -> list[Row]:
    return [row["keypair"] for row in api.keys.list()]


class KeyPairs(Base[KeyPair]):
    """Its id is its name, and the marker ends the public key's comment."""

    honours = frozenset(KeyPair.model_fields)

    def create(self, spec: KeyPair, marker: Marker) -> Thing:
        public_key = f"{spec.public_key.strip()} {labels.stamped('', marker.attempt)}"
        version = "2.92" if {"@", "."} & set(spec.name) else NOVA  # No earlier one allows these.
        self.api.keys.create({"name": spec.name, "public_key": public_key}, microversion=version)
        return Thing(spec.name, actual={"name": spec.name})

    def find(self, spec: KeyPair, marker: Marker) -> Thing | None:
        row = self.api.keys.find(spec.name)
        is_mine = row and labels.attempt_of(row["public_key"]) == marker.attempt
        return Thing(spec.name, actual={"name": spec.name}) if is_mine else None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        names = {row["name"] for row in key_pairs(self.api)}
        return {name: Thing(name, actual={"name": name}) for name in ids if name in names}

    def delete(self, thing_id: str) -> None:
        self.api.keys.delete(thing_id)


class Flavors(Base[Flavor]):
    """Its id is the marker."""

    honours = frozenset(Flavor.model_fields)
    updatable = frozenset({"properties"})

    def objections(self, spec: Flavor) -> Iterable[Objection]:
        return self.for_administrators("make a flavor")

    def create(self, spec: Flavor, marker: Marker) -> Thing:
        flavors, flavor_id = self.api.flavors, str(uuid.UUID(marker.attempt))
        fields = {
            "id": flavor_id,
            "name": spec.name,
            "description": labels.stamped("", marker.attempt, unfinished=True),
            EPHEMERAL: spec.ephemeral,
            PUBLIC: spec.public,
        }
        row = flavors.create(fields | spec.size.model_dump())
        if not spec.public:
            open_to_project(self.api, flavor_id)
        set_properties(self.api, flavor_id, spec.properties)
        finished = {"description": labels.stamped("", marker.attempt)}
        return self._thing(flavors.change(row, finished))

    def find(self, spec: Flavor, marker: Marker) -> Thing | None:
        return next(iter(self.read([str(uuid.UUID(marker.attempt))]).values()), None)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {row["id"]: self._thing(row) for row in self.api.flavors.several(ids)}

    def update(self, thing_id: str, spec: Flavor) -> Thing:
        set_properties(self.api, thing_id, spec.properties)
        return self._thing(self.api.flavors.get(thing_id))

    def delete(self, thing_id: str) -> None:
        self.api.flavors.delete(thing_id)

    def _thing(self, row: Row) -> Thing:
        actual = {
            "name": row["name"],
            "size": size_of(row).model_dump(),
            "ephemeral": row[EPHEMERAL],
            "public": row[PUBLIC],
            "properties": properties_of(self.api, row["id"]),
        }
        state = State.PARTIAL if labels.is_unfinished(row["description"]) else State.READY
        return Thing(row["id"], state, actual=actual)


class ServerGroups(Base[ServerGroup]):
    """The marker ends its name, since it has no other text."""

    honours = frozenset(ServerGroup.model_fields)

    def create(self, spec: ServerGroup, marker: Marker) -> Thing:
        fields = {"name": labels.stamped(spec.name, marker.attempt), "policies": [spec.policy]}
        return self._thing(self.api.server_groups.create(fields))

    def find(self, spec: ServerGroup, marker: Marker) -> Thing | None:
        seen = 0
        while rows := self.api.server_groups.list(offset=seen):  # It has no links to next pages.
            for row in rows:
                if labels.attempt_of(row["name"]) == marker.attempt:
                    return self._thing(row)
            seen += len(rows)
        return None

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {row["id"]: self._thing(row) for row in self.api.server_groups.several(ids)}

    def delete(self, thing_id: str) -> None:
        self.api.server_groups.delete(thing_id)

    def _thing(self, row: Row) -> Thing:
        actual = labels.unstamped(row, "name") | {"policy": row["policies"][0]}
        return Thing(row["id"], actual=actual)
