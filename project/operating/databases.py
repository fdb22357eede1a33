"""What SQLite and PostgreSQL each do differently, for a backup, a restore and the doctor."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from project.errors import Refused
from project.site import storage
from project.site.home import put_in_place

# `keys` is given as a token, whose alphabet has no quote.
MARK_RESTORED = "UPDATE site_installation SET just_restored = true, keys = '{}'"


class Sqlite:
    def __init__(self) -> None:
        self._file = Path(connection.settings_dict["NAME"])
        self._logs = [Path(f"{self._file}-{end}") for end in ("wal", "shm")]

    def has_data(self) -> bool:
        return self._file.exists() and self._file.stat().st_size > 0

    def has_other_users(self) -> bool:
        return False  # They are on this machine, where the home's lock tells.

    def try_writing(self) -> None:
        """No need: it is in the home, whose room and rights can be seen."""

    def damage(self) -> str:
        return _damage(self._file)

    def copy_to(self, file: Path) -> None:
        """In one step, which reads one snapshot and keeps no writer waiting."""
        connection.ensure_connection()
        try:
            with closing(sqlite3.connect(file)) as copy:
                connection.connection.backup(copy)
        except sqlite3.Error as error:
            raise Refused(f"The database could not be copied: {error}.") from None
        if damage := _damage(file):
            raise Refused(f"The database is damaged ({damage}), so it was not backed up.")

    def set_aside(self, folder: Path) -> None:
        """As it is, for a database that cannot be read."""
        connection.close()
        for file in filter(Path.exists, [self._file, *self._logs]):
            shutil.copy(file, folder)

    def stage(self, copy: Path, keys: str) -> None:
        if damage := _damage(copy):
            raise Refused(f"The backup's database is damaged ({damage}). Use another backup.")
        try:
            with closing(sqlite3.connect(copy, isolation_level=None)) as staged:
                staged.execute("PRAGMA journal_mode=DELETE")  # So that one file is all of it.
                staged.execute(MARK_RESTORED.format(keys))
        except sqlite3.Error as error:
            raise Refused(f"The backup's database cannot be used: {error}.") from None

    def replace_with(self, copy: Path) -> None:
        connection.close()
        for log in self._logs:  # The old database's, which would ruin the new one.
            log.unlink(missing_ok=True)
        put_in_place(copy, self._file)


def _damage(file: Path) -> str:
    try:
        with closing(sqlite3.connect(file, timeout=30)) as database:
            verdict: str = database.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except sqlite3.Error as error:
        if not error.sqlite_errorname.startswith(storage.DAMAGED):
            raise OperationalError(error) from error  # As Django would have.
        return str(error)
    return "" if verdict == "ok" else " ".join(verdict.split())


class Postgres:
    def has_data(self) -> bool:
        return bool(connection.introspection.table_names())

    def has_other_users(self) -> bool:
        others = """SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
            AND usename = current_user AND backend_type = 'client backend'
            AND pid <> pg_backend_pid()"""
        return bool(_ask(others))

    def try_writing(self) -> None:
        """The server does not tell how much room it has. A new table needs some."""
        with transaction.atomic():
            connection.cursor().execute("CREATE TABLE doctor_was_here AS SELECT 1")
            transaction.set_rollback(True)

    def damage(self) -> str:
        return ""  # The server looks after that.

    def copy_to(self, file: Path) -> None:
        _run("pg_dump", "--format=custom", "--compress=0", f"--file={file}", _address())

    def set_aside(self, folder: Path) -> None:
        self.copy_to(folder / "database")

    def stage(self, copy: Path, keys: str) -> None:
        """`pg_restore --clean` would leave the tables that are newer than the backup."""
        script = copy.with_suffix(".sql")
        _run("pg_restore", "--no-owner", "--no-privileges", f"--file={script}", str(copy))
        with script.open("a") as more:
            more.write(f"\nRESET search_path;\n{MARK_RESTORED.format(keys)};\n")

    def replace_with(self, copy: Path) -> None:
        dropping = dropping_tables()
        connection.close()
        _run(
            *("psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"),
            *(f"--command={statement}" for statement in dropping),
            *(f"--file={copy.with_suffix('.sql')}", _address()),
        )


def dropping_tables() -> list[str]:
    tables = ", ".join(map(connection.ops.quote_name, connection.introspection.table_names()))
    return [f"DROP TABLE {tables} CASCADE"] if tables else []


def _ask(query: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


def _address() -> str:
    """Without the passwords, since every user of the machine can read a command line."""
    from psycopg.conninfo import make_conninfo  # Slow to import.

    given = connection.get_connection_params()
    plain = {name: str(value) for name, value in given.items() if type(value) in (str, int)}
    return "--dbname=" + make_conninfo(**{n: v for n, v in plain.items() if "password" not in n})


def _run(program: str, *arguments: str) -> None:
    password = connection.get_connection_params().get("password")
    if not shutil.which(program):
        raise Refused(f"{program} is not installed. On Debian it is in postgresql-client.")
    done = subprocess.run(
        [program, "--no-password", *arguments],
        env=os.environ | ({"PGPASSWORD": password} if password else {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if done.returncode:
        raise Refused(f"{program} failed: {done.stderr.strip()[-1000:]}")


def applied_migrations() -> set[str]:
    return set(map(".".join, MigrationRecorder(connection).applied_migrations()))


def founded_at() -> datetime | None:
    """When the database was first migrated. That tells sites apart, and a restore keeps it."""
    recorder = MigrationRecorder(connection)
    if not (current().has_data() and recorder.has_table()):
        return None
    return min(recorder.migration_qs.values_list("applied", flat=True), default=None)


def of_sort(vendor: str) -> Sqlite | Postgres:
    return Postgres() if vendor == "postgresql" else Sqlite()


def current() -> Sqlite | Postgres:
    return of_sort(connection.vendor)
