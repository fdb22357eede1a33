import json

import pytest
from playwright.sync_api import expect

from tests.browser.steps import delete, deploy, follow, press, reaches, upload
from tests.fixtures.templates import outputs, server, value, waiting
from tests.fixtures.yard import hot
from tests.labs.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def test_a_catalog_template_is_deployed_watched_and_deleted(page):
    follow(page, "New stack")
    page.get_by_role("button", name="Two nodes, in CloudFormation").click()
    deploy(page, "shop")
    reaches(page, "CREATE_COMPLETE")
    expect(page.locator("#outputs")).to_contain_text("http://")
    page.locator("#nodes").get_by_role("link").first.click()
    expect(page.get_by_text("Its user data was not run.")).to_be_visible()
    follow(page, "shop")
    delete(page)


def test_a_folder_keeps_its_paths(page, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/motd").write_text("from the folder")
    template = hot(outputs=outputs(motd={"get_file": "bin/motd"}))
    (tmp_path / "main.json").write_text(json.dumps(template))
    follow(page, "New stack")
    page.get_by_label("Or a whole folder").set_input_files(tmp_path)
    press(page, "Upload")
    deploy(page, "folder")
    expect(page.locator("#outputs")).to_contain_text("from the folder")


def test_live_updates_leave_scroll_focus_and_fields_alone(page, site, tmp_path):
    page.goto("/n/default/providers/~new/simulator/")
    page.get_by_label("Name", exact=True).fill("silent")
    page.get_by_label("Answer signals").uncheck()
    press(page, "Save")
    resources = {f"r{n}": value(n) for n in range(40)} | {"web": server("web"), **waiting(300)}
    (tmp_path / "long.json").write_text(json.dumps(hot(resources)))
    upload(page, tmp_path / "long.json")
    deploy(page, "long", "silent")
    expect(page.locator("#nodes")).to_contain_text("running")

    other = page.context.new_page()
    other.goto(f"{page.url}drift/")
    other.get_by_label("Check by itself").select_option("Every day")
    other.get_by_role("link", name="Events").focus()
    link = page.locator("#nodes").get_by_role("link")
    link.focus()
    place = link.bounding_box()["y"]
    assert page.evaluate("scrollY") > 0

    site.command("stack", "cancel", "long")
    reaches(page, "CREATE_FAILED")
    reaches(other, "CREATE_FAILED")
    expect(link).to_be_focused()
    assert link.bounding_box()["y"] == pytest.approx(place, abs=30)
    expect(other.get_by_role("link", name="Events")).to_be_focused()
    expect(other.get_by_label("Check by itself")).to_have_value("86400")


def test_a_deploy_needs_no_javascript(browser, site):
    with browser.new_context(base_url=site.url, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(site.sign_in_link())
        follow(page, "New stack")
        page.get_by_label("Paste a template").fill(json.dumps(hot({"one": value(1)})))
        press(page, "Continue")
        page.get_by_label("Provider").select_option("simulator")
        page.get_by_label("Stack name").fill("plain")
        page.keyboard.press("Enter")
        page.wait_for_url("**/~plans/*/")
        site.api("GET", f"jobs/{page.url.split('/')[-2]}?wait=30")
        page.reload()
        press(page, "Deploy")
        expect(page.get_by_role("heading", name="plain")).to_be_visible()
