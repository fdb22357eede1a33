"""A state file, and the buttons for volumes, in Chromium on the simulator."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.labs.site import Site

pytestmark = pytest.mark.slow

FLEET = """\
{% for name in ['web1', 'web2'] %}
{{ name }}:
  cloud.present:
    - provider: simulator
    - image: debian
    - size: m1.small
{% endfor %}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        # Every provider is asked for a node, and this site runs no container engine.
        site.python("Provider.objects.filter(name='local').delete()")
        yield site


def apply(page, count=1):
    expect(page.locator("#tally")).to_have_text(f"{count} will change")
    press(page, "Apply")
    expect(page.locator("#tally")).to_have_text(f"{count} changed")


def test_nodes_come_from_a_file_and_a_volume_moves_by_buttons(page):
    page.goto("/n/default/states/")
    page.get_by_label("Or paste one").fill(FLEET.replace("image", "imag"))
    press(page, "Preview")
    expect(page.locator("#findings")).to_contain_text("pasted.sls:5:7")
    page.get_by_label("Or paste one").fill(FLEET)
    press(page, "Preview")
    apply(page, 2)

    follow(page, "Volumes")
    follow(page, "New volume")
    page.get_by_label("Name").fill("data")
    page.get_by_label("Provider").select_option("simulator")
    press(page, "Preview")
    apply(page)

    follow(page, "Volumes")
    follow(page, "Attach…")
    page.get_by_label("Node").select_option(label="web2")
    press(page, "Preview")
    apply(page)

    follow(page, "Volumes")
    follow(page, "web2")
    press(page, "Detach…")
    apply(page)

    follow(page, "Nodes")
    follow(page, "web1")
    follow(page, "Attach a volume…")
    press(page, "Preview")
    apply(page)

    follow(page, "Volumes")
    expect(page.get_by_role("row", name="data")).to_contain_text("web1")
    press(page, "Detach…")
    apply(page)

    follow(page, "Volumes")
    press(page, "Delete…")
    page.get_by_label("Type data to confirm").fill("data")
    apply(page)
    follow(page, "Volumes")
    expect(page.locator("main")).to_contain_text("No volumes yet")
