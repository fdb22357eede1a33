"""Stores whole rows with little work: `save` and `bulk_create` mostly spend it on building SQL."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import connection, models
from django.db.models import Field, Model

from project.vault import EncryptedField

_STORED_AS_THEY_ARE = (models.CharField, models.TextField, models.BooleanField, models.FloatField)


class _Statement(NamedTuple):
    fields: list[Field[Any, Any]]
    head: str
    row: str
    tail: str


def upsert(model: type[Model], rows: Sequence[object]) -> None:
    """In one statement. A row is anything with the model's attributes, each of its field's type."""
    fields, head, row, tail = _statement(model)
    with connection.cursor() as cursor:
        values = list(zip(*(_column(field, rows, cursor.db) for field in fields), strict=True))
        if cursor.db.vendor == "sqlite":
            cursor.executemany(f"{head} {row} {tail}", values)
        else:
            # psycopg's `executemany` opens a pipeline. A worker that is paused inside one is not
            # idle in its transaction, so the time-out that frees its job's row would not start.
            flat = [value for each in values for value in each]
            cursor.execute(f"{head} {', '.join([row] * len(values))} {tail}", flat)


@cache
def _statement(model: type[Model]) -> _Statement:
    meta, quote = model._meta, connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = [quote(str(field.column)) for field in fields]
    changes = ", ".join(f"{column} = excluded.{column}" for column in columns)
    return _Statement(
        fields,
        f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES",
        f"({', '.join(['%s'] * len(columns))})",
        f"ON CONFLICT ({quote(str(meta.pk.column))}) DO UPDATE SET {changes}",
    )


def _column(field: Field[Any, Any], rows: Sequence[object], database: Any) -> Iterable[Any]:
    values = map(attrgetter(field.attname), rows)
    if isinstance(field, _STORED_AS_THEY_ARE):
        return values
    if isinstance(field, EncryptedField):
        return field.tokens(values)
    if isinstance(field, models.DateTimeField):
        return map(database.ops.adapt_datetimefield_value, values)
    prepare = partial(field.get_db_prep_save, connection=database)
    # Most rows of a commit have the same job, and the same stack.
    return map(cache(prepare) if field.is_relation else prepare, values)
