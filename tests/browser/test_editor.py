import json

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import faults
from tests.browser.steps import deploy, follow, press, reaches, upload
from tests.fixtures.templates import server, volume
from tests.fixtures.yard import hot
from tests.labs.site import Site

pytestmark = pytest.mark.slow

MAIN = "heat_template_version: 2021-04-16\nresources:\n  child: {type: child.yaml}\n"
CHILD = "heat_template_version: 2021-04-16\noutputs:\n  word: {value: %s}\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def retype(page, name, text):
    page.locator(f'.cm-content[aria-label="{name}"]').press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def test_a_nested_file_is_mended_deployed_and_kept_in_the_catalog(page, tmp_path):
    (main := tmp_path / "main.yaml").write_text(MAIN)
    (child := tmp_path / "child.yaml").write_text(CHILD % "one")
    upload(page, main)
    expect(page.locator("#findings")).to_contain_text('"child.yaml" is missing')
    assert list(faults(page, ["dark"])) == []
    page.get_by_label("child.yaml").set_input_files(child)
    press(page, "Continue")
    deploy(page, "edited")
    reaches(page, "CREATE_COMPLETE")
    follow(page, "Template")
    follow(page, "Edit the files")

    page.locator("summary", has_text="child.yaml").click()
    code = page.locator('.cm-content[aria-label="child.yaml"]')
    retype(page, "child.yaml", CHILD % "{get_resource: nobody}")
    expect(page.locator("#findings")).to_contain_text("child.yaml:3:")
    expect(code.locator(".cm-line").nth(2).locator(".cm-lintRange-warning").first).to_be_visible()
    page.locator("#findings a").click()
    expect(code).to_be_focused()
    assert list(faults(page)) == []
    retype(page, "child.yaml", CHILD % "two")
    expect(page.locator("#summary")).to_have_text("No findings")
    press(page, "Save and continue")
    expect(page.locator("#file-changes .good")).to_have_text("+  word: {value: two}")
    assert list(faults(page)) == []

    follow(page, "Save to the catalog…")
    page.get_by_label("Name in the catalog").fill("words")
    press(page, "Save")
    follow(page, "Edit")
    retype(page, "main.yaml", MAIN)
    page.keyboard.type("description: Seconds")
    page.keyboard.press("Backspace")
    page.keyboard.press("Enter")
    page.get_by_label("Note").fill("Described")
    page.keyboard.press("Enter")
    follow(page, "All versions")
    press(page, "Compare")
    expect(page.locator("#file-changes .good")).to_have_text("+description: Second")


def test_a_pasted_fault_is_mended_and_an_edit_that_loses_data_needs_the_name(page):
    template = json.dumps(hot({"data": volume("data"), "web": server("web")}), indent=1)
    follow(page, "New stack")
    page.get_by_label("Paste a template").fill(template.replace("Volume", "Volum"))
    press(page, "Continue")
    expect(page.locator("#findings")).to_contain_text('Did you mean "OS::Cinder::Volume"?')
    assert list(faults(page, ["light"])) == []
    page.get_by_label("Paste a template").fill(template)
    press(page, "Continue")
    deploy(page, "store")
    reaches(page, "CREATE_COMPLETE")

    follow(page, "Update")
    follow(page, "Edit the files")
    retype(page, "template", json.dumps(hot({"web": server("web", user_data="# 2")})))
    press(page, "Save and continue")
    press(page, "Show the plan")
    expect(page.locator("#changes li").first).to_contain_text("data is lost")
    assert list(faults(page)) == []
    page.get_by_label("Type store to confirm").fill("store")
    press(page, "Deploy")
    reaches(page, "UPDATE_COMPLETE")
