"""Files that are refused, and what a restored database does with work that was under way."""

import gzip
import json
import os
import random
import tarfile

import pytest
from django.core.management import call_command
from django.db import connection

from nodes.models import AbandonedMarker
from project.errors import Refused
from project.jobs.sweep import do_chores
from project.jobs.turn import take_turn
from project.operating import archive, backup
from project.operating.restore import restore
from project.site.models import Installation
from project.site.preparation import known_migrations, prepare
from project.version import VERSION
from stacks import actions
from tests.fixtures.templates import server
from tests.fixtures.yard import hot


def packed(folder, **changes):
    manifest = {
        "program": "stackyard",
        "format": 1,
        "version": VERSION,
        "made_at": "2027-01-01T00:00:00Z",
        "founded_at": "2026-01-01T00:00:00Z",
        "database": connection.vendor,
        "migrations": sorted(known_migrations()),
    }
    (folder / "manifest.json").write_text(json.dumps(manifest | changes))
    for name in ("secret", "encryption", "database"):
        (folder / name).write_bytes(random.Random(name).randbytes(300))
    # The same bytes each time: in a few archives, a changed byte still unpacks to the same content.
    for name in ("manifest.json", "secret", "encryption", "database"):
        os.utime(folder / name, (0, 0))
    archive.pack(folder, folder / "backup")
    return folder / "backup"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"format": 2, "migrations": None}, "from a newer Stackyard"),
        ({"version": "10.0.0"}, r"newer Stackyard \(10.0.0\)"),
        ({"migrations": ["jobs.0099_later"]}, "from a newer Stackyard"),
        ({"program": "other"}, "not a backup"),
    ],
)
def test_a_backup_that_does_not_fit_is_refused(tmp_path, changes, words):
    with pytest.raises(Refused, match=words):
        restore(packed(tmp_path, **changes), True, print)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL takes both sorts.")
def test_a_backup_of_postgresql_is_refused_on_sqlite(tmp_path):
    with pytest.raises(Refused, match="cannot move to SQLite"):
        restore(packed(tmp_path, database="postgresql"), True, print)


@pytest.mark.parametrize("content", [b"", b"text", b"\x1f\x8b", gzip.compress(b"x" * 999, mtime=0)])
def test_a_foreign_file_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(Refused, match="not a backup"):
        restore(tmp_path / "file", True, print)


def test_a_cut_or_a_changed_byte_is_noticed_wherever_it_is(tmp_path):
    whole = (file := packed(tmp_path)).read_bytes()
    header = 20  # Gzip's has a name and a time, which mean nothing.
    for at in [*range(header, len(whole) - 12, 37), *range(len(whole) - 8, len(whole))]:
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            file.write_bytes(content)
            with pytest.raises(Refused):
                archive.manifest_of(file)
                archive.unpack(file, tmp_path)


def test_a_member_that_is_a_link_is_refused(tmp_path):
    file = packed(tmp_path)
    (tmp_path / "secret").unlink()
    (tmp_path / "secret").symlink_to("encryption")
    with tarfile.open(file, "w:gz") as tar:
        for name in ("manifest.json", "secret", "encryption", "database"):
            tar.add(tmp_path / name, name)
    (tmp_path / "out").mkdir()
    with pytest.raises(Refused, match='"secret" is missing'):
        archive.unpack(file, tmp_path / "out")


def test_a_dash_does_not_become_a_file_of_keys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Refused, match="cannot go to standard output"):
        call_command("backup", "-")


def test_a_backup_overwrites_no_other_file(tmp_path):
    (notes := tmp_path / "notes").write_text("mine")
    for target in (notes, tmp_path):
        with pytest.raises(Refused, match="is not a backup"):
            backup.back_up(target)
    assert notes.read_text() == "mine"


def test_a_backup_replaces_only_one_of_the_same_site(db, tmp_path):
    before = (file := packed(tmp_path)).read_bytes()
    with pytest.raises(Refused, match="another site"):
        backup.back_up(file)
    assert file.read_bytes() == before


def test_a_restored_site_destroys_nothing_by_itself(yard):
    prepare()
    yard.deploy(hot({"web": server("web")}))
    things, asset = yard.things(), yard.assets()[0]
    delete = yard.submit(actions.request_delete(yard.stack()))
    AbandonedMarker.objects.create(
        marker="f" * 32, provider=yard.provider, kind=asset.kind, wanted=asset.wanted
    )
    Installation.objects.update(just_restored=True)

    notes = "\n".join(prepare())
    take_turn(delete.id)
    do_chores()

    assert "Delete app" in notes
    assert "f" * 32 in notes
    assert (yard.things(), AbandonedMarker.objects.count()) == (things, 0)
    assert yard.stack().status == "DELETE_FAILED"
    assert "restored from a backup" in yard.stack().reason
    assert prepare() == []
    assert yard.delete().status == "succeeded"


def test_what_a_killed_backup_left_goes_with_the_next_of_the_same_home(tmp_path, settings):
    with backup.scratch(tmp_path) as ours:
        pass
    (ours / "database").mkdir(parents=True)
    home, settings.HOME = settings.HOME, tmp_path / "another"
    with backup.scratch(tmp_path) as theirs:
        assert ours.exists()
        settings.HOME = home
        with backup.scratch(tmp_path) as new:
            assert {*tmp_path.iterdir()} == {theirs, new}
