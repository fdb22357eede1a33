import pytest
from playwright.sync_api import expect

from tests.browser.watching import chromium, watched

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, site):
    """Signed in. Afterwards: no console error and no request out."""
    with watched(browser, site.url) as (page, faults):
        page.goto(site.sign_in_link())
        yield page
    assert faults == []
