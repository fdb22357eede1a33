import os
import shutil
import tarfile
from pathlib import Path

import pytest
import requests

from project.site import keys
from tests.labs import needs, postgres
from tests.labs.processes import wait_until
from tests.labs.site import Installation, Site
from tests.operating.shop import deploy, examined, faults, new_keys, refusal


def key_files(site):
    return {path.name: path.read_text() for path in site.home.glob("keys/*")}


def kept(site):
    return max(site.home.glob("replaced-*"))


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("original"))
    outputs, file = deploy(site), site.folder / "backup.tar.gz"
    assert "the keys" in site.command("backup", file).stdout
    return site, outputs, file


@pytest.mark.slow
def test_a_restored_site_has_the_secrets_and_deploys(backed_up, tmp_path):
    original, outputs, file = backed_up
    assert file.stat().st_mode & 0o777 == 0o600
    assert not list(file.parent.glob(".*"))
    copy = Installation(tmp_path)
    assert "another site" in refusal(copy, "backup", file)  # A slip on the new machine.
    copy.command("restore", file)
    assert key_files(copy) == key_files(original)
    assert deploy(copy, servers=2) == outputs
    assert outputs["given"] == "correct horse"
    assert "--replace" in refusal(copy, "restore", file)


@pytest.mark.longest
def test_a_running_site_is_backed_up_but_not_replaced_and_a_replacement_can_be_undone(
    backed_up, tmp_path
):
    _, outputs, file = backed_up
    with Site(tmp_path) as site:
        own = deploy(site)
        site.command("backup", tmp_path / "live.tar.gz")
        found = examined(site, "--providers")
        assert {found[name] for name in ("broker", "workers", "signals", "providers")} == {"ok"}
        assert "is running" in refusal(site, "restore", "--replace", file)
        site.kill()  # Which leaves a write-ahead log behind.
    (cut := tmp_path / "cut.tar.gz").write_bytes(file.read_bytes()[:-3])
    assert "cut short" in refusal(site, "restore", "--replace", cut)
    assert not [*site.home.glob("replaced-*"), *site.home.glob(".*")]
    site.command("restore", "--replace", file)
    assert deploy(site) == outputs
    for earlier in (kept(site) / "backup.tar.gz", tmp_path / "live.tar.gz"):
        site.command("restore", "--replace", earlier)
        assert deploy(site) == own
    site.command("backup", tmp_path / "live.tar.gz")  # Restored, it is still the same site.


@pytest.mark.longest
def test_given_keys_take_the_place_of_the_backups(backed_up, tmp_path):
    _, outputs, file = backed_up
    site = Installation(tmp_path, new_keys())
    assert "encrypted again" in site.command("restore", file).stdout
    assert deploy(site) == outputs
    assert key_files(site) == {}


@pytest.mark.longest
def test_an_older_backup_is_migrated(backed_up, tmp_path):
    _, outputs, file = backed_up
    old, new = Installation(tmp_path / "old"), Installation(tmp_path / "new")
    old.command("restore", file)
    old.python("Installation.objects.update(migrations=[])")
    old.command("migrate", "sessions", "zero")
    assert examined(old)["migrations"] == "warning"
    old.command("backup", older := tmp_path / "older.tar.gz")
    with tarfile.open(older) as tar:
        assert b"sessions.0001" not in tar.extractfile("manifest.json").read()
    new.command("restore", older)
    assert examined(new)["migrations"] == "ok"
    assert deploy(new) == outputs


@pytest.mark.longest
def test_the_doctor_names_what_is_broken_and_a_restore_mends_it(backed_up, tmp_path):
    original, outputs, file = backed_up
    site = Installation(tmp_path)
    shutil.copytree(original.home, site.home)
    assert faults(site) == set()
    assert faults(site, STACKYARD_URL="nonsense") == {"settings"}
    assert faults(site, REDIS_URL=f"redis+socket://{tmp_path}/none") == {"broker", "workers"}
    assert examined(site, STACKYARD_URL="http://yard.example")["tls"] == "warning"
    assert examined(site, STACKYARD_URL="https://yard.example")["tls"] == "ok"
    (site.home / "keys/encryption").write_text(keys.new_encryption_key())
    (site.home / "keys/secret").chmod(0o644)
    assert faults(site) == {"home", "keys"}
    damaged = b"rubbish" * 999
    (site.home / "stackyard.sqlite3").write_bytes(damaged)
    assert faults(site) == {"home", "database"}
    assert "damaged" in refusal(site, "backup", tmp_path / "bad.tar.gz")

    site.command("restore", "--replace", file)
    assert (kept(site) / "stackyard.sqlite3").read_bytes() == damaged
    assert faults(site) == set()
    assert deploy(site) == outputs


@pytest.mark.longest
def test_a_round_trip_on_postgresql(tmp_path):
    real, calls = needs.program("pg_dump"), tmp_path / "calls"
    (spy := tmp_path / "pg_dump").write_text(
        f'#!/bin/sh\necho "$PGPASSWORD|$*" >>{calls}\nexec {real} "$@"\n'
    )
    spy.chmod(0o755)
    file = tmp_path / "backup.tar.gz"
    with postgres.postgres() as first, postgres.postgres() as second:
        url = first.url.replace("stackyard@", "stackyard:hunter2@")
        site = Installation(tmp_path / "one", new_keys() | {"DATABASE_URL": url})
        outputs = deploy(site)
        web = site.process("web", "web", "--port", site.port, ready=["Listening"])
        try:
            web.start()
            site.command("backup", file, PATH=f"{tmp_path}:{os.environ['PATH']}")
            elsewhere = str(tmp_path / "another-machine")
            assert "is running" in refusal(
                site, "restore", "--replace", file, STACKYARD_HOME=elsewhere
            )
            assert requests.get(f"{site.url}/health").status_code == 200
            first.stop()
            wait_until(lambda: requests.get(f"{site.url}/health").status_code == 503, "a 503")
            assert faults(site) == {"database"}
        finally:
            web.stop()
        password, _, command_line = Path(calls).read_text().partition("|")
        assert password == "hunter2"
        assert password not in command_line

        copy = Installation(tmp_path / "two", new_keys() | {"DATABASE_URL": second.url})
        copy.command("restore", file)
        assert deploy(copy, servers=3) == outputs
        copy.command("restore", "--replace", file)
        assert len(copy.json("node", "list")) == 1
        assert examined(copy)["clock"] == "ok"
        copy.command("restore", "--replace", kept(copy) / "backup.tar.gz")
        assert len(copy.json("node", "list")) == 3
