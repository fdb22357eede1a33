"""A job's writes, gathered so that many steps share one commit."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import CharField, Field, Model, TextField

from project.db import writing
from project.jobs.lease import Lease
from project.jobs.models import Event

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
                _upsert(model, list({row.pk: row for row in rows}.values()))
            if self.events:
                _upsert(Event, self.events)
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


def _upsert(model: type[Model], rows: Sequence[object]) -> None:
    """One statement: `bulk_create` spends most of its time building SQL for each row."""
    meta, quote = model._meta, connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = [quote(str(field.column)) for field in fields]
    head = f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES"
    row = f"({', '.join(['%s'] * len(columns))})"
    changes = ", ".join(f"{column} = excluded.{column}" for column in columns)
    tail = f"ON CONFLICT ({quote(str(meta.pk.column))}) DO UPDATE SET {changes}"
    with connection.cursor() as cursor:
        values = list(zip(*(_column(field, rows, cursor.db) for field in fields), strict=True))
        if connection.vendor == "sqlite":
            cursor.executemany(f"{head} {row} {tail}", values)
        else:
            # psycopg's `executemany` opens a pipeline. A worker that is paused inside one is not
            # idle in its transaction, so the time-out that frees its job's row would not start.
            flat = [value for each in values for value in each]
            cursor.execute(f"{head} {', '.join([row] * len(values))} {tail}", flat)


def _column(field: Field[Any, Any], rows: Sequence[object], database: Any) -> Iterable[Any]:
    values = map(attrgetter(field.attname), rows)
    if isinstance(field, CharField | TextField):
        return values
    prepare = partial(field.get_db_prep_save, connection=database)
    # Most rows of a commit have the same job, and the same stack.
    return map(cache(prepare) if field.is_relation else prepare, values)
