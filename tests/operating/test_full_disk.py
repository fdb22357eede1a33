"""A home, or PostgreSQL, on a small tmpfs, which is filled and emptied again."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest
import requests

from tests.labs import namespace, needs, postgres
from tests.labs.processes import is_alive, wait_until
from tests.labs.site import Installation, Site
from tests.operating.shop import deploy, faults, new_keys, refusal, template

pytestmark = pytest.mark.longest

THINGS = """
from nodes.models import Asset, Provider
made = Provider.objects.get(name="simulator").connect().cloud.things
print(sorted(thing.id for thing in made) == sorted(a.outside_id for a in Asset.objects.all()))
print(made.filter(kind="server").count())
"""


@contextmanager
def mounted(folder):
    if not namespace.enter():
        needs.unavailable("A private mount takes root")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", folder], check=True)
    try:
        yield Path(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def disk(tmp_path):
    (home := tmp_path / "home").mkdir()
    with mounted(home):
        yield home


@pytest.fixture
def server():
    """Not under `tmp_path`, which PostgreSQL's user cannot enter."""
    with (
        TemporaryDirectory(dir="/tmp") as folder,
        mounted(folder) as disk,
        postgres.postgres(disk) as server,
    ):
        with psycopg.connect(server.url, autocommit=True) as database:
            # After a vacuum, the next client must write a file to get in. It would come by luck.
            database.execute("ALTER SYSTEM SET autovacuum = off")
            database.execute("SELECT pg_reload_conf()")
        server.disk = disk
        yield server


@contextmanager
def filled(disk):
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(2**16))
    yield
    (disk / "ballast").unlink()


def until_refused(write):
    """The write-ahead log may have room left, from before the disk was full."""
    answers = (write(number) for number in range(300))
    return next(answer for answer in answers if answer.status_code >= 400)


def on(server, folder):
    return Site(folder, environment=new_keys() | {"DATABASE_URL": server.url})


def begin_a_slow_deploy(site):
    site.command("provider", "set", "simulator", "least_delay=1", "most_delay=8")
    body = {"provider": "simulator", "template": json.dumps(template(servers=30))}
    answer = site.api("PUT", "networks/default/stacks/shop", body)
    assert answer.ok, answer.text + site.up.output
    job = "jobs/" + answer.json()["job"]["id"]
    wait_until(lambda: "IN_PROGRESS" in site.api("GET", f"{job}/events").text, "the start")
    return job, body


def ends_whole(site, job):
    assert site.api("GET", f"{job}?wait=80").json()["status"] == "succeeded"
    assert site.python(THINGS).split() == ["True", "30"]
    assert [stack["name"] for stack in site.json("stack", "list")] == ["shop"]
    assert "Traceback" not in site.up.output, site.up.output
    assert faults(site) == set()


def test_a_stopped_site_says_so_and_loses_nothing(disk, tmp_path):
    site = Installation(tmp_path)
    up = ["up", "--without", "containers", "--port", site.port]
    with filled(disk):
        assert "disk is full" in refusal(site, *up)  # The very first start.
    outputs = deploy(site)
    site.command("backup", backup := disk / "backup.tar.gz")
    before = backup.read_bytes()
    with filled(disk):
        for command in (up, ["token", "create", "admin"], ["backup", backup]):
            assert "disk is full" in refusal(site, *command)
        assert "disk is full" in refusal(site, "restore", "--replace", backup)
        assert "space" in faults(site)
    assert backup.read_bytes() == before
    assert not [*disk.glob("replaced-*"), *disk.glob(".*")]
    assert faults(site) == set()
    assert deploy(site) == outputs


def test_a_running_site_says_so_and_its_deploy_ends_once_there_is_room(disk, tmp_path):
    with Site(tmp_path) as site, requests.Session() as browser:
        browser.get(site.sign_in_link(), headers={"Upgrade-Insecure-Requests": "1"})
        browser.get(page := f"{site.url}/account/tokens/")
        form = {"csrfmiddlewaretoken": browser.cookies["stackyard_csrf"], "days": 30}
        job, body = begin_a_slow_deploy(site)

        with filled(disk):
            answer = until_refused(lambda n: browser.post(page, form | {"name": f"t{n}"}))
            assert (answer.status_code, "disk is full" in answer.text) == (503, True)
            answer = site.api("PUT", "networks/default/stacks/other", body)
            assert (answer.status_code, "disk is full" in answer.json()["error"]) == (503, True)
            assert "disk is full" in refusal(site, "token", "create", "admin")
            wait_until(lambda: "goes on when the database" in site.up.output, "the job to pause")
            assert browser.get(f"{site.url}/n/default/stacks/shop/").status_code == 200
            assert site.api("GET", job).json()["status"] == "running"
            site.command("backup", tmp_path / "elsewhere.tar.gz")
            assert "disk is full" in refusal(site, "backup", disk / "here.tar.gz")
            site.signal("jobs", signal.SIGKILL)
            wait_until(lambda: site.up.output.count("Ready for jobs") == 2, "a new worker")

        ends_whole(site, job)


def test_postgresql_with_no_room_for_rows(server, tmp_path):
    site = on(server, tmp_path)
    with filled(server.disk):
        assert "disk is full" in refusal(site, "stack", "list")  # The very first migration.
    with site:
        job, body = begin_a_slow_deploy(site)
        with filled(server.disk):
            body["template"] += "\n#" + os.urandom(50_000).hex()  # More than a page has free.
            answer = site.api("PUT", "networks/default/stacks/other", body)
            assert (answer.status_code, "disk is full" in answer.json()["error"]) == (503, True)
            wait_until(lambda: "goes on when the database" in site.up.output, "the job to pause")
            assert site.api("GET", job).json()["status"] == "running"
            site.command("backup", backup := tmp_path / "elsewhere.tar.gz")
            assert faults(site) == {"database"}
        ends_whole(site, job)
    with filled(server.disk):
        said = refusal(site, "restore", "--replace", backup)
        assert "disk is full" in said or "No space left" in said
    assert site.json("stack", "show", "shop")["status"] == "CREATE_COMPLETE"


def test_postgresql_with_no_room_for_its_log(server, tmp_path):
    """It stops, and cannot start again until there is room."""
    with on(server, tmp_path) as site:
        job, body = begin_a_slow_deploy(site)
        with filled(server.disk):
            with pytest.raises(psycopg.OperationalError), psycopg.connect(server.url) as database:
                database.execute("SELECT pg_logical_emit_message(true, '', repeat('x', 99999999))")
            wait_until(lambda: not is_alive(server.pid), "PostgreSQL to give up")
            answer = site.api("PUT", "networks/default/stacks/other", body)
            assert (answer.status_code, "is safe" in answer.json()["error"]) == (503, True)
            assert "cannot be opened" in refusal(site, "stack", "list")
            assert faults(site) == {"database"}
        server.restart()
        ends_whole(site, job)
