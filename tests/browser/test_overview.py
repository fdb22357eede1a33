import pytest
from playwright.sync_api import expect

from stacks import catalog
from tests.browser.accessibility import faults
from tests.browser.steps import follow, press, reaches
from tests.labs.site import Site

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def test_three_clicks_lead_to_a_stack_that_the_overview_watches_and_search_finds(page, site):
    site.python("Provider.objects.filter(name='local').delete()")  # This site runs no engine.
    overview = page.context.new_page()
    overview.goto("/")
    assert [*faults(overview)] == []
    page.get_by_role("button", name=catalog.entries()[0].title).click()
    press(page, "Show the plan")
    press(page, "Deploy")
    reaches(page, "CREATE_COMPLETE")
    expect(overview.get_by_text("Nothing needs you")).to_be_visible()
    expect(overview.locator("#first-run")).to_be_hidden()

    name = page.get_by_role("heading", level=1).inner_text()
    page.get_by_label("Quick find").fill(name[1:].upper())
    page.keyboard.press("Enter")
    expect(page.locator("#stacks")).to_contain_text("CREATE_COMPLETE")
    follow(page, name)
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()


@pytest.mark.parametrize(("width", "height"), [(1280, 560), (390, 800)])
def test_the_current_section_is_in_view_on_a_small_screen(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto("/n/default/members/")
    expect(page.locator(".side nav [aria-current]")).to_be_in_viewport(ratio=0.9)
