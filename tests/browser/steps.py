"""What a person does, again and again."""

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def upload(page, *paths):
    page.goto("/n/default/stacks/~new/")
    page.get_by_label("Files or a zip").set_input_files(paths)
    press(page, "Upload")


def deploy(page, name, provider="simulator"):
    if page.get_by_label("Provider").input_value() != provider:
        with page.expect_navigation():
            page.get_by_label("Provider").select_option(provider)
    page.get_by_label("Stack name").fill(name)
    press(page, "Show the plan")
    press(page, "Deploy")


def reaches(page, status, seconds=120):
    """Without reloading. A failure ends the wait at once, and says why."""
    shown = page.locator("#status")
    expect(shown.filter(has_text=status).or_(shown.filter(has_text="FAILED"))).to_be_visible(
        timeout=seconds * 1000
    )
    assert status in shown.inner_text(), page.locator("main").inner_text()


def delete(page):
    press(page, "Delete…")
    press(page, "Delete")
    reaches(page, "DELETE_COMPLETE")
