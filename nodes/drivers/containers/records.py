"""What the driver knows of its things, kept in the engine as the labels of empty volumes.

Labels cannot change, so a change makes the next generation and then removes the last one.
Whoever writes holds the engine's lock.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network
from typing import Any, ClassVar, Self, TypeVar

from docker.errors import NotFound
from pydantic import BaseModel

from nodes.drivers.containers.engine import LABEL, Engine, labels
from nodes.drivers.contract import DriverError, Marker
from nodes.drivers.kinds import KeyPair, Rule, SecurityGroup, Server

DEFAULT = "default"
"""The name of the virtual network, and of the security group, that every provider has."""


class Record(BaseModel):
    prefix: ClassVar[str]

    id: str
    account: str
    owner: str
    generation: int = 0

    @classmethod
    def id_for(cls, account: str, marker: Marker) -> str:
        """The marker decides the id, so every piece of a half-made thing can be found."""
        digest = hashlib.sha256(f"{account}{marker.attempt}".encode()).hexdigest()
        return f"{cls.prefix}-{digest[:17]}"

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update={**fields, "generation": self.generation + 1})


class KeyRecord(Record):
    prefix = "key"

    spec: KeyPair


class GroupRecord(Record):
    prefix = "sg"

    spec: SecurityGroup
    rules: tuple[Rule, ...]
    """The spec's, with every group named by its id."""


class ServerRecord(Record):
    prefix = "i"

    spec: Server
    """Without user data and keys."""
    groups: tuple[str, ...]
    subnet: IPv4Network
    address: IPv4Address
    hostname: str
    user: str
    host_key: str


R = TypeVar("R", bound=Record)


class Snapshot:
    """Every provider's records at one moment."""

    def __init__(self, account: str, volumes: list[dict[str, Any]]) -> None:
        self._account = account
        self._labels: list[Mapping[str, str]] = [volume["Labels"] for volume in volumes]

    def of_all_accounts(self, kind: type[R]) -> list[R]:
        texts = (
            one[f"{LABEL}record"] for one in self._labels if one[f"{LABEL}kind"] == kind.prefix
        )
        by_age = sorted(map(kind.model_validate_json, texts), key=lambda one: one.generation)
        return list({record.id: record for record in by_age}.values())

    def of(self, kind: type[R]) -> dict[str, R]:
        return {one.id: one for one in self.of_all_accounts(kind) if one.account == self._account}

    def get(self, kind: type[R], thing_id: str) -> R:
        if record := self.of(kind).get(thing_id):
            return record
        raise DriverError(f"{thing_id} no longer exists.")


class Records:
    def __init__(self, engine: Engine, account: str) -> None:
        self.engine = engine
        self.account = account

    def load(self) -> Snapshot:
        return Snapshot(self.account, self.engine.volumes(f"{LABEL}record"))

    def save(self, record: Record) -> None:
        name = f"stackyard-{record.id}-{record.generation}"
        marks = labels(
            thing=f"{record.account}/{record.id}",
            kind=record.prefix,
            record=record.model_dump_json(exclude_defaults=True),
        )
        with self.engine.calling() as api:
            api.create_volume(name, labels=marks)
        if record.generation:
            self.remove(record.id, but=name)

    def remove(self, thing_id: str, but: str = "") -> None:
        volumes = self.engine.volumes(f"{LABEL}thing={self.account}/{thing_id}")
        # Oldest first, so that a crash cannot bring an old generation back.
        for name in sorted({one["Name"] for one in volumes} - {but}, key=lambda n: (len(n), n)):
            with self.engine.calling() as api, suppress(NotFound):
                api.remove_volume(name)
