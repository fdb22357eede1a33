"""Batches over 100 real sshd hosts, in Chromium and from the shell."""

import json
import os

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.fixtures.machines import add_to_site
from tests.labs.site import Site

pytestmark = pytest.mark.slow

COMMAND = """case $(hostname) in
hangs) echo waiting; [ -e /tmp/cured ] || sleep 900 ;;
floods) echo first; yes 123456789 | head -c 100000000; echo last ;;
*) echo '<b>fine</b>' ;;
esac"""


@pytest.fixture(scope="module")
def hosts(sshd_lab):
    with sshd_lab.for_a_while():
        names = ["hangs", "refuses", "floods", *(f"web{n}" for n in range(97))]
        made = {host.name: host for host in sshd_lab.hosts(names)}
        made["refuses"].stop()
        yield made


@pytest.fixture(scope="module")
def site(tmp_path_factory, hosts):
    with Site(tmp_path_factory.mktemp("site")) as site:
        add_to_site(site, list(hosts.values()))
        yield site


def test_the_shell_tells_the_truth_about_each_of_100_hosts(site, hosts):
    ran = site.command("node", "exec", "all", "--timeout=15", "--json", "--", COMMAND, check=False)
    results = {each["node"]: each for each in json.loads(ran.stdout)}
    hangs, refuses, floods = map(results.pop, ("hangs", "refuses", "floods"))
    assert ran.returncode == 1
    assert (hangs["status"], hangs["exit_code"], hangs["stdout"]) == (
        "timed_out",
        None,
        "waiting\n",
    )
    assert hosts["hangs"].run("pgrep -x sleep || true") == ""
    assert refuses["status"] == "unreachable" and "refused" in refuses["reason"]
    assert (floods["status"], floods["stdout_bytes"]) == ("succeeded", 100_000_011)
    assert floods["stdout"].startswith("first\n") and floods["stdout"].endswith("\nlast\n")
    assert [(each["exit_code"], each["stdout"]) for each in results.values()] == [
        (0, "<b>fine</b>\n")
    ] * 97


def test_the_page_is_live_folds_and_runs_again(page, hosts):
    page.goto("/n/default/nodes/")
    follow(page, "Run a command")
    page.get_by_label("Nodes", exact=True).fill("all")
    expect(page.locator(".matches")).to_contain_text("100")
    page.get_by_label("Command", exact=True).fill(COMMAND)
    page.get_by_label("Time-out").fill("15")
    press(page, "Run")
    folds = page.locator(".fold")
    expect(folds.filter(has_text="waiting")).to_contain_text("running")
    expect(folds.filter(has_text="97 nodes")).to_contain_text("<b>fine</b>")
    expect(folds.filter(has_text="floods")).to_contain_text("95.4\xa0MB")
    expect(folds.filter(has_text="refuses")).to_contain_text("unreachable")
    expect(folds.filter(has_text="hangs")).to_contain_text("timed out")
    expect(page.locator("#error")).to_contain_text("2 of 100")

    hosts["hangs"].run("touch /tmp/cured")
    hosts["refuses"].start()
    press(page, "Run again on the failed ones")
    expect(page.locator("#tally")).to_have_text("2 succeeded")
    hosts["hangs"].run("rm /tmp/cured")
    hosts["refuses"].stop()


def test_a_file_goes_up_from_the_shell_and_down_in_the_browser(site, page, tmp_path):
    (file := tmp_path / "notes.bin").write_bytes(data := os.urandom(1000))
    site.command("node", "upload", file, "/tmp", "web1")
    site.command("node", "download", "/tmp/notes.bin", "web1", "--to", tmp_path)
    assert (tmp_path / "web1" / "notes.bin").read_bytes() == data
    page.goto("/n/default/batches/")
    follow(page, "Download /tmp/notes.bin: web1")
    with page.expect_download() as saved:
        press(page, "Save from web1")
    assert saved.value.path().read_bytes() == data
    follow(page, "web1")
    press(page, "Gather facts")
    expect(page.locator("#tally")).to_have_text("1 succeeded")
    follow(page, "web1")
    expect(page.locator("#facts")).to_contain_text("Debian")


def test_arguments_keep_their_quoting_and_the_api_gives_the_same(site):
    printed = site.command("node", "exec", "web1", "--", "printf", "%s|", "a b", "--json").stdout
    assert "web1 | a b|--json|\n" in printed
    assert site.command("node", "exec", "web1", "uptime", check=False).returncode == 2
    route, body = "networks/default/batches", {"references": ["web1"], "command": "hostname"}
    job = site.api("POST", f"{route}/command", body).json()["job"]
    [result] = site.api("GET", f"{route}/{job['id']}?wait=60").json()["results"]["items"]
    assert result["stdout"] == "web1\n"
    assert site.api("POST", f"{route}/command", body | {"failure_limit": 1}).status_code == 422
