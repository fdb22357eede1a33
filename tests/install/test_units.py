"""The files in `deploy/`: the units' own commands, behind nginx with the shipped config."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
import requests
from playwright.sync_api import expect

from project.site import keys
from tests.browser.watching import chromium
from tests.labs import needs, nginx, postgres
from tests.labs.installs import CHECKOUT
from tests.labs.processes import free_port
from tests.labs.site import Installation

pytestmark = pytest.mark.longest

DEPLOY = CHECKOUT / "deploy"
PROGRAM = "/opt/stackyard/bin/stackyard"
ONE = {"up": ["Ctrl-C stops", "Ready for jobs", "Ready for plans"]}
SEVERAL = {
    "web": ["Listening"],
    "signals": [],
    "worker@jobs": ["Ready for jobs"],
    "worker@plans": ["Ready for plans"],
}
STACK = "networks/default/stacks/web"
TEMPLATE = """
Outputs:
  Url: {Value: !Ref Handle}
Resources:
  Handle: {Type: AWS::CloudFormation::WaitConditionHandle}
  Node: {Type: AWS::EC2::Instance, Properties: {ImageId: debian}}
"""
WAIT = """\
  Wait: {Type: AWS::CloudFormation::WaitCondition, Properties: {Handle: !Ref Handle, Timeout: 300}}
"""
FIRST_MESSAGE = """url => new Promise((resolve, reject) => {
  Object.assign(new WebSocket(url), {onmessage: ({data}) => resolve(data), onclose: reject});
})"""


class Proxied(Installation):
    def __init__(self, folder):
        super().__init__(folder)
        self.tls_port, self.certificate = free_port(), self.folder / "fullchain.pem"
        self.url = self.environment["STACKYARD_URL"] = f"https://localhost:{self.tls_port}"
        self.plain_port, self.units = free_port(), []

    def here(self, text):
        """A shipped file's text, with the ports, names and folders of this test."""
        changes = {
            "listen 443": f"listen 127.0.0.1:{self.tls_port}",
            "listen [::]:443 ssl;": "",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
            "listen [::]:80;": "",
            "8700": self.port,
            "8701": self.signal_port,
            "stackyard.example.com": "localhost",
            "signals.example.com": "127.0.0.1",
            "/etc/ssl/stackyard": self.folder,
            "/var/log/nginx": self.folder,
        }
        return re.sub("|".join(map(re.escape, changes)), lambda old: str(changes[old[0]]), text)

    def unit(self, name, ready):
        stem, at, instance = name.partition("@")
        text = self.here((DEPLOY / f"systemd/stackyard-{stem}{at}.service").read_text())
        words = re.search(f"^ExecStart={PROGRAM} (.+)", text.replace("%i", instance), re.M)[1]
        self.units.append(self.process(name, *words.split(), ready=ready))
        return self.units[-1]

    def proxy(self):
        subprocess.run(
            [
                *(needs.program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-noenc"),
                *("-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"),
                *("-keyout", self.folder / "key.pem", "-out", self.certificate),
            ],
            check=True,
            capture_output=True,
        )
        return nginx.serving(self.folder, self.here((DEPLOY / "nginx.conf").read_text()))


@pytest.fixture(params=[ONE, SEVERAL], ids=["one machine", "several"])
def site(request, tmp_path, monkeypatch):
    site = Proxied(tmp_path)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(site.certificate))
    with ExitStack() as stack:
        stack.enter_context(site.proxy())
        if request.param is SEVERAL:
            site.environment.update(
                (line.split("=", 1) for line in keys.new_variables().splitlines()),
                DATABASE_URL=stack.enter_context(postgres.postgres()).url,
                REDIS_URL=stack.enter_context(postgres.redis()).url,
            )
        for name, ready in request.param.items():
            stack.callback(site.unit(name, ready).stop)
            site.units[-1].launch()
        for unit in site.units:
            unit.wait_for(*unit.ready)
        yield site


def deploy(site, template):
    answer = site.api("PUT", STACK, {"provider": "simulator", "template": template})
    return answer.json()["job"]["id"]


def test_through_the_proxy_one_signs_in_deploys_and_watches_a_signal_arrive(site):
    site.command("provider", "set", "simulator", "answer_signals=false")
    job = deploy(site, TEMPLATE + "# Past nginx's own limit on a body.\n" * 40_000)
    assert site.api("GET", f"jobs/{job}?wait=80").json()["status"] == "succeeded"
    handle = site.json("stack", "show", "web", "--reveal")["outputs"]["Url"]
    handle = handle.replace(
        f"http://127.0.0.1:{site.signal_port}", f"https://127.0.0.1:{site.tls_port}"
    )
    (node,) = site.api("GET", "networks/default/nodes").json()["items"]
    link = site.sign_in_link()
    plain = requests.get(f"http://127.0.0.1:{site.plain_port}/sign-in/", allow_redirects=False)
    assert plain.headers["Location"] == "https://localhost/sign-in/"

    with chromium() as browser:
        page = browser.new_page(base_url=site.url, ignore_https_errors=True)
        page.goto(link)
        assert page.url.startswith(f"{site.url}/n/default/")
        assert all(cookie["secure"] for cookie in page.context.cookies())

        page.goto(f"/n/default/jobs/{deploy(site, TEMPLATE + WAIT)}/")
        page.evaluate("window.notReloaded = true")
        expect(page.locator("main")).to_contain_text("Wait", timeout=60_000)
        body = {"Status": "FAILURE", "UniqueId": "1", "Reason": "Said through the proxy"}
        assert handle.startswith("https:") and requests.put(handle, json=body).ok
        expect(page.locator("main")).to_contain_text(body["Reason"], timeout=60_000)
        assert page.evaluate("window.notReloaded")

        terminal = f"wss://localhost:{site.tls_port}/n/default/nodes/{node['id']}/terminal/"
        assert "simulated" in page.evaluate(FIRST_MESSAGE, f"{terminal}?columns=80&rows=24")

    # To systemd, both are a clean stop.
    assert {unit.stop() for unit in site.units} <= {0, -signal.SIGTERM}
    assert requests.get(link).status_code == requests.put(handle).status_code == 502
    logs = "".join(path.read_text() for path in site.folder.glob("*.log"))
    assert "/sign-in/" not in logs and handle.rpartition("/")[2] not in logs


@pytest.mark.parametrize("name", [*ONE, *SEVERAL])
def test_systemd_finds_no_fault_in_a_unit_and_rates_it_as_confined(name, tmp_path):
    shutil.copytree(DEPLOY / "systemd", tmp_path, dirs_exist_ok=True)
    for unit in tmp_path.glob("*.service"):  # It checks that the program exists.
        unit.write_text(unit.read_text().replace(PROGRAM, sys.executable))

    def analyze(*words):
        command = [needs.program("systemd-analyze"), *words, tmp_path / f"stackyard-{name}.service"]
        return subprocess.run(command, capture_output=True, text=True)

    verdict = analyze("verify")
    assert (verdict.returncode, verdict.stderr) == (0, "")
    rating = analyze("security", "--offline=true", "--threshold=20")
    assert rating.returncode == 0, rating.stdout + rating.stderr
