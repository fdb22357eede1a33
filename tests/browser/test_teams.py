"""Invitations, two-factor sign-in, tokens and the audit trail, by clicking."""

import pytest
from playwright.sync_api import expect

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


def test_a_newcomer_joins_secures_the_account_and_is_in_the_audit_trail(page):
    page.goto("/n/default/members/")
    follow(page, "Invitations")
    page.get_by_label("Role", exact=True).select_option("Admin")
    press(page, "Make a link")
    link = page.locator("#secret").inner_text()
    page.context.clear_cookies()
    page.goto(link)
    fill(page, username="ada", password1=PASSWORD, password2=PASSWORD)
    press(page, "Make an account and join")
    page.wait_for_url("**/n/default/**")

    page.goto("/account/two-factor/")
    follow(page, "Set it up")
    key = page.locator("#secret").inner_text()
    expect(page.locator(".qr svg")).to_be_visible()
    fill(page, code=code_for(key))
    press(page, "Turn on")
    expect(page.locator(".codes li")).to_have_count(10)
    page.context.clear_cookies()
    page.goto("/n/default/audit/")
    fill(page, login="ada", password=PASSWORD)
    press(page, "Sign in")
    fill(page, code=code_for(key))
    press(page, "Sign in")

    fill(page, actor="ada")
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_have_count(1)
    with page.expect_download() as download:
        follow(page, "Download CSV")
    _, row = download.value.path().read_text().splitlines()
    assert '"ada","invitation.accept"' in row


def test_a_token_is_made_used_and_revoked(page):
    page.goto("/account/tokens/")
    fill(page, name="pipeline")
    press(page, "Make a token")
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    assert page.request.get("/api/v1/networks/default/members", headers=headers).ok
    page.get_by_role("row", name="pipeline").get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("The token is revoked.")).to_be_visible()
    assert page.request.get("/api/v1/networks/default/members", headers=headers).status == 401
