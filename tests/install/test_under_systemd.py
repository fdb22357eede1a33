"""The units as they are shipped, with their sandbox, set up by the commands in the docs."""

import re
import shlex
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import pytest
import requests

from tests.labs import postgres, sshd, systemd
from tests.labs.installs import CHECKOUT
from tests.labs.processes import wait_until
from tests.labs.site import Installation
from tests.upgrade.calls import finish

pytestmark = pytest.mark.longest

PAGE = (CHECKOUT / "docs/several-machines.md").read_text()
SEVERAL = ["stackyard-web", "stackyard-signals", "stackyard-worker@jobs", "stackyard-worker@plans"]
TEMPLATE = """
heat_template_version: 2021-04-16
resources:
  node:
    type: OS::Nova::Server
    properties: {image: debian, flavor: m1.tiny}
"""


def block(containing):
    """The page's commands, less those that need a network."""
    found = next(each for each in re.findall(r"```sh\n(.*?)```", PAGE, re.S) if containing in each)
    return re.sub(r".*(apt-get|-m venv|/pip ).*\n", "", found)


class Services(Installation):
    def __init__(self, folder, machine):
        super().__init__(folder)
        self.run, self.url = machine.run, "http://127.0.0.1:8700"
        self.program = [*machine.inside, "stackyard"]
        self.run("cd /mnt/checkout\n" + block("useradd"))
        self.set(*block("STACKYARD_HOME=").split())

    def set(self, *lines):
        self.run(f"printf '%s\\n' {shlex.join(lines)} >>/etc/stackyard.env")

    def journal(self):
        return self.run("journalctl -u 'stackyard-*'")

    def has_started(self, times):
        def said():
            journal = self.journal()
            assert not re.search("Traceback|Failed at", journal), journal
            return len(re.findall("Ready for|Listening", journal)) == 3 * times

        wait_until(said, "the dashboard and both workers", 120)

    def property(self, unit, name):
        return self.run(f"systemctl show --value -p {name} {unit}").strip()

    def deploy(self, name):
        body = {"provider": "simulator", "template": TEMPLATE}
        return self.api("PUT", f"networks/default/stacks/{name}", body).json()["job"]["id"]

    def deploys_and_reaches_a_server(self):
        finish(self, self.deploy("web"))
        with sshd.Lab() as lab:
            host = lab.host("rack")
            self.run(f"echo {shlex.quote(lab.key.private)} >/tmp/key")
            self.run(
                f"echo rack ops@{host.address} | stackyard node import - --private-key /tmp/key"
            )
            assert "rack" in self.command("node", "exec", "rack", "--", "hostname").stdout
        assert requests.get(f"{self.url}/static/css/tokens.css").ok
        assert requests.put("http://127.0.0.1:8701/unknown").status_code == 404

    def is_confined(self, unit):
        process = f"/proc/{self.property(unit, 'MainPID')}"
        status = dict(re.findall(r"(\w+):\s+(.*)", self.run(f"cat {process}/status")))
        assert (int(status["CapBnd"], 16), status["NoNewPrivs"]) == (0, "1")
        ours = self.run("grep Seccomp_filters /proc/1/status").split()[1]
        assert int(status["Seccomp_filters"]) > int(ours)
        mounts = dict(re.findall(r"(?m)^\S+ (\S+) \S+ (\S+)", self.run(f"cat {process}/mounts")))
        modes = {path: mounts[path][:2] for path in ("/", "/root", "/tmp", "/var/lib/stackyard")}
        assert modes == {"/": "ro", "/root": "ro", "/tmp": "rw", "/var/lib/stackyard": "rw"}
        assert "hidepid=invisible" in mounts["/proc"]
        assert self.run(f"ls -A {process}/root/root") == ""

    def stops_cleanly(self, *units):
        self.run("systemctl stop 'stackyard-*'")
        assert {self.property(unit, "Result") for unit in units} == {"success"}, self.journal()
        assert self.run("pgrep -u stackyard || :") == ""
        assert not re.search("Traceback|Permission|Read-only|ignoring|/sign-in/", self.journal())


def test_on_one_machine(engine, tmp_path):
    with systemd.machine(engine, {}) as machine:
        site = Services(tmp_path, machine)
        assert "https://stackyard.example.com/" in site.run(block("--now stackyard-up"))
        site.has_started(times=1)
        site.is_confined("stackyard-up")
        site.deploys_and_reaches_a_server()
        assert re.search(r"ok +broker +.*Redis", site.command("doctor").stdout)

        site.run("systemctl kill --kill-whom=main --signal=KILL stackyard-up")
        site.has_started(times=2)
        assert site.api("GET", "networks/default/stacks/web").ok
        site.stops_cleanly("stackyard-up")
        site.run(block("before.tar.gz"))
        site.has_started(times=3)


def test_on_several(engine, tmp_path):
    with ExitStack() as stack:
        database, broker = map(stack.enter_context, (postgres.postgres(), postgres.redis()))
        shared = {
            Path(unquote(urlsplit(database.url).netloc.partition("@")[2])): "/mnt/postgres",
            Path(urlsplit(broker.url).path).parent: "/mnt/redis",
        }
        for folder in shared:
            folder.chmod(0o711)
        Path(urlsplit(broker.url).path).chmod(0o666)
        site = Services(tmp_path, stack.enter_context(systemd.machine(engine, shared)))
        site.run(block("keys generate"))
        site.set(
            f"DATABASE_URL='postgresql://stackyard@{quote('/mnt/postgres', safe='')}/postgres'",
            "REDIS_URL='redis+socket:///mnt/redis/socket'",
        )
        site.run(block("--now stackyard-web"))
        site.has_started(times=1)
        for unit in SEVERAL:
            site.is_confined(unit)
        site.deploys_and_reaches_a_server()
        site.command("doctor")

        site.command("provider", "set", "simulator", "least_delay=45", "most_delay=45")
        job = site.deploy("slow")
        wait_until(lambda: "IN_PROGRESS" in site.api("GET", f"jobs/{job}/events").text, "a start")
        site.stops_cleanly(*SEVERAL)
        assert "left to the next worker" in site.journal()
        site.run(block("--now stackyard-web"))
        site.has_started(times=2)
        finish(site, job)
