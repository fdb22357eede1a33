"""Profiles are imported, edited and launched in the browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.labs.site import Site
from tests.profiles.conftest import FILE


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.mark.slow
def test_three_nodes_are_launched_from_an_imported_profile(page):
    page.goto("/n/default/profiles/")
    follow(page, "Import…")
    page.get_by_label("Profiles file").set_input_files(FILE)
    press(page, "Preview")
    expect(page.get_by_role("row", name="ssh_key_file has no effect")).to_contain_text("7")
    assert "hunter2" not in page.content()
    press(page, "Import")

    follow(page, "web")
    follow(page, "Edit")
    assert "correct-horse" not in page.content()
    page.get_by_label("Flavor").fill("m1.large")
    press(page, "Save")
    expect(page.get_by_role("row", name="flavor")).to_contain_text("m1.large")
    expect(page.get_by_role("row", name="tags.team")).to_contain_text("base")

    page.get_by_label("How many").fill("3")
    press(page, "Launch")
    expect(page.locator(".fold h2")).to_contain_text(["web-3"])

    page.goto("/n/default/profiles/base/remove/")
    expect(page.get_by_text("while others extend it")).to_contain_text("web")
