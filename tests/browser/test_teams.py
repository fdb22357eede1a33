"""Invitations, two-factor sign-in, tokens and the audit trail, by clicking."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import faults
from tests.browser.steps import follow, press
from tests.labs.site import Site
from tests.teams.authenticator import code_for

pytestmark = pytest.mark.slow

PASSWORD = "a long pass phrase"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"#id_{name}").fill(value)


def check(page):
    page.wait_for_load_state()
    size = page.viewport_size
    assert list(faults(page)) == []
    page.set_viewport_size(size)


def test_a_newcomer_joins_secures_the_account_and_is_in_the_audit_trail(page):
    page.goto("/n/default/members/")
    follow(page, "Invitations")
    page.get_by_label("Role", exact=True).select_option("Admin")
    press(page, "Make a link")
    link = page.locator("#secret").inner_text()
    check(page)
    page.context.clear_cookies()
    page.goto(link)
    fill(page, username="admin", password1="short", password2="short")
    press(page, "Make an account and join")
    expect(page.get_by_text("already exists")).to_be_visible()
    check(page)
    fill(page, username="ada", password1=PASSWORD, password2=PASSWORD)
    press(page, "Make an account and join")
    page.wait_for_url("**/n/default/**")

    page.goto("/account/two-factor/")
    follow(page, "Set it up")
    key = page.locator("#secret").inner_text()
    expect(page.locator(".qr svg")).to_be_visible()
    check(page)
    fill(page, code=code_for(key))
    press(page, "Turn on")
    expect(page.locator(".codes li")).to_have_count(10)
    check(page)
    page.context.clear_cookies()
    page.goto("/n/default/audit/")
    fill(page, login="ada", password=PASSWORD)
    press(page, "Sign in")
    fill(page, code="wrong")
    press(page, "Sign in")
    expect(page.get_by_text("Incorrect code")).to_be_visible()
    check(page)
    fill(page, code=code_for(key, ahead=30))
    press(page, "Sign in")

    fill(page, actor="ada")
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_have_count(1)
    with page.expect_download() as download:
        follow(page, "Download CSV")
    _, row = download.value.path().read_text().splitlines()
    assert '"ada","invitation.accept"' in row


def test_a_member_is_added_promoted_and_removed(page):
    page.goto("/admin/auth/user/add/")
    fill(page, username="grace", password1=PASSWORD, password2=PASSWORD)
    press(page, "Save")
    page.goto("/n/default/members/")
    fill(page, username="grace")
    press(page, "Add")
    row = page.get_by_role("row", name="grace")
    row.get_by_role("combobox").select_option("Operator")
    row.get_by_role("button", name="Change").click()
    expect(page.get_by_text("grace now has the role operator.")).to_be_visible()
    check(page)
    row.get_by_role("button", name="Remove").click()
    expect(row).to_have_count(0)
    page.goto("/n/default/audit/?text=grace")
    expect(page.locator("tbody tr")).to_contain_text(["was operator", "was viewer", "viewer"])
    check(page)


def test_a_token_is_made_used_and_revoked(page):
    page.goto("/account/tokens/")
    fill(page, name="pipeline")
    press(page, "Make a token")
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    check(page)
    assert page.request.get("/api/v1/networks/default/members", headers=headers).ok
    page.get_by_role("row", name="pipeline").get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("The token is revoked.")).to_be_visible()
    assert page.request.get("/api/v1/networks/default/members", headers=headers).status == 401
