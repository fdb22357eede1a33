"""cfn-init, a CreationPolicy and cfn-hup, from the browser to real nodes."""

import pytest
import requests
from playwright.sync_api import expect

from tests.browser.steps import delete, deploy, follow, press, reaches
from tests.labs.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), containers=True) as site:
        yield site


@pytest.mark.slow
def test_the_catalog_site_serves_a_row_and_a_parameter_reruns_one_hook(page, site):
    follow(page, "New stack")
    page.get_by_role("button", name="by cfn-init").click()
    deploy(page, "shop", "local")
    reaches(page, "CREATE_COMPLETE")
    before = site.json("stack", "show", "shop")
    url = before["outputs"]["URL"]
    assert "<p>Hello from the data node</p>" in requests.get(url, timeout=10).text

    follow(page, "Update")
    page.get_by_role("link", name="Change").click()
    page.get_by_label("Message").fill("It's a new row, café")
    press(page, "Show the plan")
    expect(page.locator("main")).to_contain_text("metadata changed")
    expect(page.locator("main")).not_to_contain_text("WebNode")
    press(page, "Deploy")
    reaches(page, "UPDATE_COMPLETE")
    assert "s a new row, café</p>" in requests.get(url, timeout=10).text
    events = str(site.json("stack", "events", "shop"))
    assert "Running the hook update-database" in events
    assert "update-site" not in events
    after = site.json("stack", "show", "shop")
    assert [each["id"] for each in after["resources"]] == [x["id"] for x in before["resources"]]
    delete(page)
