"""What a live update does to a field."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.steps import deploy, reaches, upload
from tests.labs.site import Site
from tests.software.test_scaling import template

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def test_an_update_keeps_a_typed_size_and_renews_its_bounds(page, tmp_path):
    (file := tmp_path / "pool.json").write_text(json.dumps(template()))
    upload(page, file)
    deploy(page, "pool")
    reaches(page, "CREATE_COMPLETE")
    size = page.get_by_label("New size of pool")
    most = size.get_attribute("max")
    size.fill("2")
    size.evaluate("field => field.max = 99")
    page.locator("#live").evaluate("live => live.setAttribute('hx-headers', '{}')")  # No stamp.
    expect(size).to_have_attribute("max", most)
    assert size.input_value() == "2"
    expect(size).to_be_focused()
