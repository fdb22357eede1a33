"""A job's writes, gathered so that many steps share one commit."""

import uuid
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Model

from project.db import writing
from project.jobs.lease import Lease
from project.jobs.models import Event
from project.rows import upsert

# More rows than this in one commit keep SQLite's other writers waiting.
MOST_ROWS = 500


class EventRow(NamedTuple):
    """An `Event` to be stored. There are many, and a model takes ten times as long to make."""

    job_id: uuid.UUID
    at: datetime
    level: str
    about: str
    status: str
    message: str


class Ledger:
    """Commits happen only while every step is paused, so what a step writes between two awaits
    is stored together or not at all."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._saved: dict[int, Model] = {}
        self._deleted: list[Model] = []
        self.events: list[EventRow] = []
        self._actions: list[Callable[[], object]] = []

    def __len__(self) -> int:
        return len(self._saved) + len(self._deleted) + len(self.events) + len(self._actions)

    def save(self, row: Model) -> None:
        """Stores the whole row, as it is at the commit."""
        self._saved[id(row)] = row

    def delete(self, row: Model) -> None:
        self._deleted.append(row)

    def then(self, action: Callable[[], object]) -> None:
        """Runs any other write in the next commit, after the rows."""
        self._actions.append(action)

    def commit(self, **job_changes: Any) -> None:
        with writing():
            self._lease.renew(**job_changes)
            for model, rows in _by_model(list(self._saved.values())).items():
                upsert(model, list({row.pk: row for row in rows}.values()))
            if self.events:
                upsert(Event, self.events)
            for model, rows in _by_model(self._deleted).items():
                model._base_manager.filter(pk__in=[row.pk for row in rows]).delete()
            for action in self._actions:
                action()
        self.discard()

    def discard(self) -> None:
        self._saved, self._deleted, self.events, self._actions = {}, [], [], []


def _by_model(rows: list[Model]) -> dict[type[Model], list[Model]]:
    groups = defaultdict(list)
    for row in rows:
        groups[type(row)].append(row)
    return groups
