import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.labs import needs
from tests.runner import BROWSERS

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path or needs.unavailable("Chromium is not installed."),
            args=["--no-proxy-server"],
        )


@pytest.fixture
def page(browser, site):
    """Signed in. Afterwards: no console error, which a breach of the CSP is, and no request out."""
    with browser.new_context(base_url=site.url) as context:
        page, faults = context.new_page(), []
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(error))
        hosts = set()
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        page.goto(site.sign_in_link())
        yield page
    assert faults == []
    assert hosts == {urlsplit(site.url).netloc}
