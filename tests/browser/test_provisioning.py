"""A node is added and provisioned, in the browser and from the shell."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.labs.site import Site

SCRIPT = 'echo "$STACKYARD_NODE has $(cat /root/early) and $(cat ../identity/name)"\n'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), containers=True) as site:
        yield site


@pytest.mark.slow
def test_a_node_is_added_and_provisioned(page, site, tmp_path):
    files = {"site/web.sh": SCRIPT, "ids/web1/name": "one", "ids/web2/name": "two"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    site.command("provisioning", "upload", "identities", str(tmp_path / "ids"))

    page.goto("/n/default/provisioning/")
    follow(page, "Edit the script")
    page.get_by_label("Bootstrap script").fill("set -e\necho tools >/root/early\n")
    press(page, "Save")
    follow(page, "Set the project")
    archive = shutil.make_archive(tmp_path / "site", "zip", tmp_path, "site")
    page.get_by_label("Upload").set_input_files(archive)
    press(page, "Save")
    follow(page, "Add a run list")
    page.get_by_label("Group").fill("web")
    page.get_by_label("Files").fill("web.sh")
    press(page, "Save")

    follow(page, "Add a node")
    for label, text in {"Name": "web1", "User": "ada", "Groups": "web", "Region": "mars"}.items():
        page.get_by_label(label, exact=True).fill(text)
    press(page, "Add node")
    expect(page.get_by_role("alert")).to_contain_text('not in "mars"')
    page.get_by_label("Region").clear()
    press(page, "Add node")
    expect(page.locator("main")).to_contain_text("web1 has tools and one", timeout=120_000)
    follow(page, "Nodes")
    follow(page, "web1")
    page.get_by_label("This node").get_by_role("link", name="Provisioning").click()
    expect(page.locator("#provision header")).to_contain_text("succeeded")
    press(page, "Dry run")
    expect(page.locator("main")).to_contain_text("web.sh was not run", timeout=30_000)

    added = site.json("node", "add", "web2", "--group", "web")
    assert "web2 has tools and two" in added["provisioning"]["stdout"]
    again = site.json("node", "provision", "web")
    assert [(each["status"], "bootstrap" in each["stdout"]) for each in again] == [
        ("succeeded", False)
    ] * 2
    look = (
        "sudo -u ada sudo -n cmp /home/ada/.ssh/authorized_keys /home/debian/.ssh/authorized_keys"
    )
    site.command("node", "exec", "web1", "--", *look.split())
    site.command("node", "destroy", "web", "--yes")
