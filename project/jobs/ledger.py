"""A job's writes, gathered so that many steps share one commit."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django.db import connection
from django.db.models import Model

from project.db import writing
from project.jobs.lease import Lease

# More rows than this in one commit keep SQLite's other writers waiting.
MOST_ROWS = 500


class Ledger:
    """Commits happen only while every step is paused, so what a step writes between two awaits
    is stored together or not at all."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._saved: dict[int, Model] = {}
        self._deleted: list[Model] = []
        self._actions: list[Callable[[], object]] = []

    def __len__(self) -> int:
        return len(self._saved) + len(self._deleted) + len(self._actions)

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
                _upsert(model, rows)
            for model, rows in _by_model(self._deleted).items():
                model._base_manager.filter(pk__in=[row.pk for row in rows]).delete()
            for action in self._actions:
                action()
        self.discard()

    def discard(self) -> None:
        self._saved, self._deleted, self._actions = {}, [], []


def _by_model(rows: list[Model]) -> dict[type[Model], list[Model]]:
    groups = defaultdict(list)
    for row in rows:
        groups[type(row)].append(row)
    return groups


def _upsert(model: type[Model], rows: list[Model]) -> None:
    """One prepared statement: `bulk_create` spends most of its time building SQL for each row."""
    meta, quote = model._meta, connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = [quote(str(field.column)) for field in fields]
    sql = (
        f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) "
        f"VALUES ({', '.join(['%s'] * len(columns))}) "
        f"ON CONFLICT ({quote(str(meta.pk.column))}) DO UPDATE SET "
        + ", ".join(f"{column} = excluded.{column}" for column in columns)
    )
    with connection.cursor() as cursor:
        by_column = [
            [field.get_db_prep_save(getattr(row, field.attname), cursor.db) for row in rows]
            for field in fields
        ]
        cursor.executemany(sql, list(zip(*by_column, strict=True)))
