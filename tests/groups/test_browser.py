import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser, page
from tests.browser.steps import follow, press
from tests.fixtures.templates import server
from tests.fixtures.yard import hot
from tests.labs.site import Site

__all__ = ["browser", "page"]


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        template = hot({name: server(name) for name in ("web1", "web2", "db")})
        body = {"template": template, "provider": "simulator"}
        job = site.api("PUT", "networks/default/stacks/app", body).json()["job"]
        job = site.api("GET", f"jobs/{job['id']}?wait=60").json()
        assert job["status"] == "succeeded", job
        yield site


@pytest.mark.slow
def test_a_group_is_made_with_a_live_preview_and_gives_its_settings(page):
    follow(page, "Groups")
    page.get_by_label("Name").fill("front")
    page.get_by_label("Nodes").fill("wbe")
    expect(page.locator(".matches")).to_contain_text("matches no node")
    page.get_by_label("Nodes").fill("web*")
    expect(page.locator(".matches")).to_contain_text("2 nodes: web1, web2")
    press(page, "Make group")
    press(page, "Take out web2")
    page.get_by_label("This group").get_by_text("Settings").click()
    page.get_by_label("YAML").fill("db:\n  password: hunter2")
    press(page, "Save settings")
    follow(page, "Nodes")
    page.get_by_role("search").get_by_label("Group").select_option("front")
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_have_count(1)
    follow(page, "web1")
    follow(page, "Groups and settings")
    expect(page.locator("#merged tbody td")).to_have_text(["******", "group front"])
