"""A backup of SQLite, restored on PostgreSQL."""

import json
import sqlite3
import tarfile
from contextlib import closing

import psycopg
import pytest

from tests.labs import postgres
from tests.labs.site import Installation, Site
from tests.operating.shop import deploy, faults, new_keys, refusal
from tests.upgrade import calls
from tests.upgrade.make import STORED
from tests.upgrade.test_upgrade import NOTHING_HAS_EXPIRED, signs_in, updates_and_deletes

EVERY_ROW = """
import json
from django.apps import apps
from django.db.migrations.recorder import MigrationRecorder

models = [*apps.get_models(include_auto_created=True), MigrationRecorder.Migration]
rows = {m._meta.db_table: list(m._base_manager.values()) for m in models}
print(json.dumps(rows, default=repr))
"""
AWKWARD = r"""
from datetime import timedelta
from django.utils import timezone
from nodes.models import Flavor
from project.jobs.models import Event, Job
from stacks.models import Stack

job, now = Job.objects.first(), timezone.now()
for text in ("", "\\N", "\\.\n\\.\r\n\ttab\\", "é😀", "a\0b", "removed"):
    last = Event.objects.create(job=job, at=now.replace(microsecond=1), about="odd", message=text)
print(last.id)
last.delete()
Stack.objects.update(drift_every=timedelta(days=400, microseconds=1))
odd = {"nul": "a\0b", "half": "\ud83d", "whole": "😀", "escaped": "\\u0000"}
Flavor.objects.filter(name="m1.tiny").update(properties=odd, rxtx_factor=0.1 + 0.2)
"""


@pytest.fixture
def url():
    with postgres.postgres() as server:
        yield server.url


def ask(url, query):
    with psycopg.connect(url) as database:
        return database.execute(query).fetchall()


def change(site, *statements):
    with closing(sqlite3.connect(site.home / "stackyard.sqlite3")) as database:
        database.executescript(";".join(statements))


def every_row(site):
    tables = json.loads(site.python(EVERY_ROW))
    del tables["site_installation"]
    tables["networks_auditrecord"] = [
        row for row in tables["networks_auditrecord"] if not row["action"].startswith("site.")
    ]
    return {
        name: sorted(json.dumps(row, sort_keys=True) for row in rows)
        for name, rows in tables.items()
    }


@pytest.mark.slow
def test_every_row_of_a_full_site_arrives_and_work_goes_on(url, tmp_path):
    with tarfile.open(max(STORED.iterdir())) as stored:
        stored.extraction_filter = getattr(tarfile, "data_filter", None)
        stored.extractall(tmp_path)
    record = json.loads((tmp_path / "record.json").read_text())
    site = Site(tmp_path, environment=calls.ENVIRONMENT)
    site.token = record["token"]
    # Its unfinished jobs are ended as a restore would, so that no row has a reason to differ.
    site.python("Installation.objects.update(just_restored=True)" + NOTHING_HAS_EXPIRED)
    removed = int(site.python(AWKWARD))
    before = every_row(site)
    site.command("backup", file := tmp_path / "backup.tar.gz")

    site.environment.update(
        DATABASE_URL=url,
        STACKYARD_SECRET_KEY=(site.home / "keys/secret").read_text().strip(),
        STACKYARD_ENCRYPTION_KEYS=(site.home / "keys/encryption").read_text(),
    )
    said = site.command("restore", file).stdout
    assert "U+FFFD in: jobs_event, nodes_flavor." in said and "stackyard.sqlite3" in said
    for table in ("jobs_event", "nodes_flavor"):
        before[table] = [
            row.replace(r"a\u0000b", r"a\ufffdb").replace(r'"\ud83d"', r'"\ufffd"')
            for row in before[table]
        ]
    assert every_row(site) == before
    assert ask(url, "SELECT nextval('jobs_event_id_seq')") == [(removed + 1,)]

    with site:
        signs_in(site, **record["member"])
        updates_and_deletes(site)


@pytest.mark.longest
def test_an_older_site_moves_under_new_keys_and_a_failed_move_changes_nothing(url, tmp_path):
    old = Installation(tmp_path / "old")
    new = Installation(tmp_path / "new", new_keys() | {"DATABASE_URL": url})
    outputs, file = deploy(old), tmp_path / "backup.tar.gz"
    old.python("Installation.objects.update(migrations=[])")
    old.command("migrate", "sessions", "zero")
    constraints = """SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint
        WHERE connamespace = 'public'::regnamespace ORDER BY 1"""

    change(old, "UPDATE stacks_stack SET name = name || hex(zeroblob(100))")
    old.command("backup", file)
    assert "stacks_stack, line 1, column name" in refusal(new, "restore", file)
    assert ask(url, "SELECT * FROM pg_tables WHERE schemaname = 'public'") == []

    deploy(new, servers=2)
    before, as_migrated = every_row(new), ask(url, constraints)
    change(old, "UPDATE stacks_stack SET name = 'shop', network_id = network_id + 99")
    old.command("backup", file)
    assert "violates foreign key" in refusal(new, "restore", "--replace", file)
    assert every_row(new) == before

    change(old, "UPDATE stacks_stack SET network_id = network_id - 99", "CREATE TABLE notes (a)")
    old.command("backup", file)
    said = new.command("restore", "--replace", file).stdout
    assert "left out: notes." in said and "encrypted again" in said
    assert ask(url, constraints) == as_migrated
    assert deploy(new, servers=3) == outputs
    assert faults(new) == set()


@pytest.mark.slow
def test_a_user_who_may_make_no_table_is_told_so(url, tmp_path):
    with psycopg.connect(url) as database:
        database.execute("CREATE USER guest; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    site = Installation(
        tmp_path, new_keys() | {"DATABASE_URL": url.replace("stackyard@", "guest@")}
    )
    assert "No table can be made in the database: permission" in refusal(site, "stack", "list")
