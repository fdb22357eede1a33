"""Keeps records in the engine, as the labels of empty volumes.

Labels cannot change, so a change makes the next generation and then removes the last one.
Whoever writes holds the engine's lock.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

from docker.errors import NotFound

from nodes.drivers.containers.engine import LABEL, Engine, labels
from nodes.drivers.containers.records import Record
from nodes.drivers.contract import DriverError

R = TypeVar("R", bound=Record)


def _classes(base: type[Record]) -> Iterator[type[Record]]:
    for each in base.__subclasses__():
        yield from [each] if hasattr(each, "prefix") else _classes(each)


BY_PREFIX = {each.prefix: each for each in _classes(Record)}


class Records:
    """Every provider's records at one moment."""

    def __init__(self, account: str, volumes: list[dict[str, Any]]) -> None:
        self._account = account
        marks = (volume["Labels"] for volume in volumes)
        records = (
            BY_PREFIX[one[f"{LABEL}kind"]].model_validate_json(one[f"{LABEL}record"])
            for one in marks
        )
        in_order = sorted(records, key=lambda one: (one.id, one.generation))
        self._records = {record.id: record for record in in_order}

    def of_all_accounts(self, kind: type[R]) -> list[R]:
        return [one for one in self._records.values() if isinstance(one, kind)]

    def all(self, kind: type[R]) -> list[R]:
        return [one for one in self.of_all_accounts(kind) if one.account == self._account]

    def find(self, kind: type[R], thing_id: str | None) -> R | None:
        record = self._records.get(thing_id or "")
        return record if isinstance(record, kind) and record.account == self._account else None

    def get(self, kind: type[R], thing_id: str) -> R:
        if record := self.find(kind, thing_id):
            return record
        raise DriverError(f'There is no {kind.noun()} "{thing_id}".')


class Store:
    def __init__(self, engine: Engine, account: str) -> None:
        self.engine = engine
        self.account = account

    def load(self) -> Records:
        return Records(self.account, self.engine.volumes(f"{LABEL}record"))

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
