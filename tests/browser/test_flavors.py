"""Flavors in the admin site, by clicking."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.labs.site import Site

pytestmark = pytest.mark.slow

LIST = "/admin/nodes/flavor/"
LISTING = Path(__file__).parents[1] / "flavors/listings/spreadsheet.csv"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def test_a_flavor_is_added_copied_changed_and_deleted(page):
    page.goto(f"{LIST}add/")
    typed = {"Name:": "g1", "RAM (MiB):": "900", "VCPUs:": "2", "Key 1": "a", "Value 1": "<b>"}
    for label, text in typed.items():
        page.get_by_label(label).fill(text)
    press(page, "Save and continue editing")
    expect(page.locator("[name=ram]")).to_have_count(0)
    follow(page, "Copy as a new flavor")
    expect(page.get_by_label("Value 1")).to_have_value("<b>")
    page.get_by_label("RAM (MiB):").fill("1800")
    press(page, "Save and continue editing")
    page.get_by_label("Key 1").clear()
    page.get_by_label("Value 1").clear()
    press(page, "Save and continue editing")
    expect(page.get_by_label("Key 1")).to_have_value("")
    follow(page, "Delete")
    press(page, "Yes, I\N{RIGHT SINGLE QUOTATION MARK}m sure")
    page.locator("#searchbar").fill("g1")
    press(page, "Search")
    expect(page.locator("#result_list tbody th")).to_have_text(["g1"])


def test_a_file_is_previewed_applied_and_exported(page):
    page.goto(LIST)
    follow(page, "Upload a file")
    page.get_by_label("File:").set_input_files(LISTING)
    press(page, "Preview")
    expect(page.locator(".outcomes")).to_contain_text("id is read only")
    press(page, "Apply 1 change")
    expect(page.locator(".outcomes")).to_contain_text("Created in Stackyard.")
    follow(page, "Back to the flavors")
    page.locator("#action-toggle").check()
    page.locator("[name=action]").select_option("export_csv")
    with page.expect_download() as download:
        press(page, "Go")
    assert '"g1.größe",16384,40,10,8,False,1024,1.5' in download.value.path().read_text()
