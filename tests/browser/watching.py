"""Chromium, and a page of it that notes what no page may do."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from tests.labs import needs
from tests.runner import BROWSERS


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path or needs.unavailable("Chromium is not installed."),
            args=["--no-proxy-server"],
        )


@contextmanager
def watched(browser, url):
    """A page and its faults: console errors, which a breach of the CSP is, and requests out."""
    with browser.new_context(base_url=url) as context:
        page, faults = context.new_page(), []

        def note(fault):
            faults.append((page.url, fault))

        own = urlsplit(url).netloc
        page.on("console", lambda said: said.type == "error" and note(said.text))
        page.on("pageerror", note)
        page.on("request", lambda sent: urlsplit(sent.url).netloc == own or note(sent.url))
        yield page, faults
