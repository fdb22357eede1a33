"""Makes the PostgreSQL database a copy of a SQLite file, in one transaction."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from project.errors import Refused
from project.operating import databases

# For each of PostgreSQL's types that cannot read SQLite's value as it is.
_TEXT = "CASE WHEN instr({0}, x'00') THEN mended_text(CAST({0} AS BLOB), :table) ELSE {0} END"
SELECTED = {
    "text": _TEXT,
    "character varying": _TEXT,
    "jsonb": "CASE WHEN instr({0}, '\\u') THEN mended_json({0}, :table) ELSE {0} END",
    "interval": "{0} || ' microseconds'",
}
# The group is what may stay: a backslash, or a whole surrogate pair.
ESCAPES = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\u(?:0000|d[89a-f]..)", re.IGNORECASE)
COLUMNS = """SELECT attname, atttypid::regtype::text FROM pg_attribute
    WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped"""
FOREIGN_KEYS = """SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])"""


class Source:
    """The SQLite file. It gives rows that PostgreSQL takes, and notes where it had to mend one."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.ask = database.execute
        self.mended: set[str] = set()
        database.create_function("mended_text", 2, self._text)
        database.create_function("mended_json", 2, self._json)

    def rows(self, table: str, types: dict[str, str]) -> sqlite3.Cursor:
        # In double quotes, SQLite would take the name of a missing column for a string.
        values = (SELECTED.get(sort, "{0}").format(f"`{name}`") for name, sort in types.items())
        return self.ask(f"SELECT {', '.join(values)} FROM `{table}`", {"table": table})

    def _text(self, text: bytes, table: str) -> str:
        self.mended.add(table)
        return text.decode().replace("\0", "\ufffd")

    def _json(self, text: str, table: str) -> str:
        mended = ESCAPES.sub(lambda escape: escape[1] or r"\ufffd", text)
        if mended != text:
            self.mended.add(table)
        return mended


def move(file: Path) -> list[str]:
    """Returns what there is to say of things that did not arrive as they were."""
    with _in_words(), closing(sqlite3.connect(file)) as database, transaction.atomic():
        source = Source(database)
        _make_tables(set(source.ask("SELECT app, name FROM django_migrations")))
        tables = connection.introspection.table_names()
        with _foreign_keys_put_off(tables):
            for table in tables:
                _copy(source, table)
        theirs = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        foreign = {name for (name,) in source.ask(theirs)} - set(tables)
    notes = {
        "Characters that PostgreSQL cannot store, such as NUL, became U+FFFD in": source.mended,
        "These tables are not Stackyard's, and were left out": foreign,
    }
    return [f"{words}: {', '.join(sorted(names))}." for words, names in notes.items() if names]


def _make_tables(migrations: set[tuple[str, str]]) -> None:
    """As the backup's version had them. They are brought up to date as after any restore."""
    for statement in databases.dropping_tables():
        connection.cursor().execute(statement)
    executor = MigrationExecutor(connection)
    newest = executor.loader.graph.leaf_nodes()
    plan = executor.migration_plan(newest)
    executor.migrate(newest, [p for p in plan if (p[0].app_label, p[0].name) in migrations])


@contextmanager
def _foreign_keys_put_off(tables: list[str]) -> Iterator[None]:
    """One that is added to a full table is checked by one join, and not row by row."""
    with connection.cursor() as cursor:
        cursor.execute(FOREIGN_KEYS, [tables])
        keys = cursor.fetchall()
        for table, name, _ in keys:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        for table, name, definition in keys:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _copy(source: Source, table: str) -> None:
    quoted = connection.ops.quote_name
    with connection.cursor() as cursor:
        cursor.execute(COLUMNS, [table])
        types = dict(cursor.fetchall())
        cursor.execute(f"TRUNCATE {quoted(table)}")  # Of what the migrations put there.
        columns = ", ".join(map(quoted, types))
        with cursor.copy(f"COPY {quoted(table)} ({columns}) FROM STDIN") as copy:
            for row in source.rows(table, types):
                copy.write_row(row)
        # From SQLite's counter, which remembers removed rows: their ids must not be given again.
        for (last,) in source.ask("SELECT seq FROM sqlite_sequence WHERE name = ?", [table]):
            for sequence in connection.introspection.get_sequences(cursor, table):
                cursor.execute("SELECT setval(%s, %s, false)", [sequence["name"], last + 1])
        cursor.execute(f"ANALYZE {quoted(table)}")


@contextmanager
def _in_words() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, DatabaseError, psycopg.Error) as error:  # The last, from a COPY.
        cause = " ".join(str(error).split())[:1000]
        raise Refused(f"The backup could not be moved, and nothing was changed: {cause}") from None
