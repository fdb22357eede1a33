"""A home on a small tmpfs, which is filled and emptied again."""

import json
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest
import requests

from tests.labs import namespace, needs
from tests.labs.processes import wait_until
from tests.labs.site import Installation, Site
from tests.operating.shop import deploy, faults, refusal, template

pytestmark = pytest.mark.longest

THINGS = """
from nodes.models import Asset, Provider
made = Provider.objects.get(name="simulator").connect().cloud.things
print(sorted(thing.id for thing in made) == sorted(a.outside_id for a in Asset.objects.all()))
print(made.filter(kind="server").count())
"""


@pytest.fixture
def disk(tmp_path):
    if not namespace.enter():
        needs.unavailable("A private mount takes root")
    (home := tmp_path / "home").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=80m", "tmpfs", home], check=True)
    yield home
    subprocess.run(["umount", "--lazy", home], check=True)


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
    assert not list(disk.glob("re[ps]*-*"))
    assert faults(site) == set()
    assert deploy(site) == outputs


def test_a_running_site_says_so_and_its_deploy_ends_once_there_is_room(disk, tmp_path):
    with Site(tmp_path) as site, requests.Session() as browser:
        site.command("provider", "set", "simulator", "least_delay=1", "most_delay=8")
        browser.get(site.sign_in_link(), headers={"Upgrade-Insecure-Requests": "1"})
        browser.get(page := f"{site.url}/account/tokens/")
        form = {"csrfmiddlewaretoken": browser.cookies["stackyard_csrf"], "days": 30}
        body = {"provider": "simulator", "template": json.dumps(template(servers=30))}
        job = "jobs/" + site.api("PUT", "networks/default/stacks/shop", body).json()["job"]["id"]
        wait_until(lambda: "IN_PROGRESS" in site.api("GET", f"{job}/events").text, "the start")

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

        assert site.api("GET", f"{job}?wait=80").json()["status"] == "succeeded"
        assert site.python(THINGS).split() == ["True", "30"]
        assert [stack["name"] for stack in site.json("stack", "list")] == ["shop"]
        assert "Traceback" not in site.up.output, site.up.output
        assert faults(site) == set()
