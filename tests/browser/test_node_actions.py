"""Discovering, copying and destroying a machine, by clicking."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.labs.site import Site

pytestmark = pytest.mark.slow

OUTSIDER = """\
from nodes.drivers.contract import Marker
from nodes.drivers.kinds import Server
driver = Network.objects.get(name="default").providers.get(name="simulator").connect()
driver.handlers["server"].create(Server(name="old", image="arch", flavor="big"), Marker("a", ""))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def test_a_machine_is_taken_in_copied_and_destroyed(page, site):
    site.python(OUTSIDER)
    main = page.locator("main")
    page.goto("/n/default/nodes/")
    follow(page, "Discover")
    follow(page, "simulator")
    press(page, "Discover")
    page.get_by_label("old").check()
    press(page, "Take in")
    node = page.url
    follow(page, "Make an image…")
    page.locator("[name=name]").fill("golden")
    press(page, "Go ahead")
    expect(main).to_contain_text("The image golden is ready")

    page.goto(node)
    press(page, "Destroy…")
    page.get_by_label("Type old to confirm").fill("old")
    press(page, "Remove")
    expect(main).to_contain_text("Destroyed.")
    page.goto("/n/default/nodes/")
    follow(page, "Images")
    follow(page, "Remove…")
    page.get_by_label("Type golden to confirm").fill("golden")
    page.get_by_role("button", name="Remove").click()
    page.goto("/n/default/nodes/images/")
    expect(main).to_contain_text("No images yet", timeout=20_000)
