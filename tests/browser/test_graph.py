import json
import random
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import faults
from tests.browser.steps import follow, press, reaches, upload
from tests.fixtures.templates import attr, resource, server, value, waiting
from tests.fixtures.yard import hot
from tests.labs.site import Site

pytestmark = pytest.mark.slow

ODD = "<img src=x> & co"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


def box(page, path):
    return page.locator(f'.box[data-path="{path}"]')


def test_a_deploy_is_followed_from_the_graph_of_its_plan_to_its_log(page, site, tmp_path):
    page.goto("/n/default/providers/~new/simulator/")
    page.get_by_label("Name", exact=True).fill("silent")
    page.get_by_label("Answer signals").uncheck()
    press(page, "Save")
    resources = waiting(300) | {
        "web": server("web"),
        "many": resource("OS::Heat::ResourceGroup", {"count": 30, "resource_def": value(1)}),
        ODD: value(attr("wait", "data")),
    }
    (tmp_path / "app.json").write_text(json.dumps(hot(resources), indent=1))
    upload(page, tmp_path / "app.json")
    if page.get_by_label("Provider").input_value() != "silent":
        with page.expect_navigation():
            page.get_by_label("Provider").select_option("silent")
    page.get_by_label("Stack name").fill("app")
    press(page, "Show the plan")
    follow(page, "Graph")
    expect(box(page, ODD)).to_contain_text("create")
    box(page, "web").click()
    assert list(faults(page, ["dark"])) == []
    follow(page, "Template line")
    expect(page.locator(".declared")).to_contain_text('"web"')
    follow(page, "Back to the graph")
    expect(page.locator("#detail-path")).to_have_text("web")
    follow(page, "Back to the plan")
    press(page, "Deploy")

    follow(page, "Graph")
    expect(box(page, "wait")).to_contain_text("CREATE_IN_PROGRESS")
    expect(box(page, "web")).to_contain_text("CREATE_COMPLETE")
    expect(box(page, "many")).to_contain_text("(30)")
    expect(page.locator(".edge")).to_have_count(2)
    expect(box(page, "many/7")).to_have_count(0)
    box(page, "many").press("Enter")
    expect(box(page, "many/7")).to_be_visible()
    page.keyboard.press("+")
    place = page.locator("#graph-scene").get_attribute("transform")
    job = page.context.new_page()
    job.goto(page.get_by_role("link", name="running job").get_attribute("href"))
    expect(job.get_by_role("progressbar")).to_be_visible()
    assert list(faults(job, ["light"])) == []

    site.command("stack", "cancel", "app")
    newest = job.locator("#log li").last
    expect(newest).to_contain_text("CREATE_FAILED")
    job.locator("#log-box").evaluate("box => box.scrollIntoView(false)")
    expect(newest).to_be_in_viewport()
    job.close()
    reaches(page, "CREATE_FAILED")
    expect(box(page, "wait")).to_contain_text("CREATE_FAILED")
    expect(box(page, "many")).to_be_focused()
    expect(page.locator("#graph-scene")).to_have_attribute("transform", place)

    page.get_by_label("Find a name").fill("<img")
    page.keyboard.press("Enter")
    expect(page.locator("#graph-detail")).to_contain_text("Needs wait")
    assert list(faults(page)) == []
    follow(page, "Template line")
    expect(page.locator(":target + span")).to_contain_text(ODD)

    page.go_back()
    follow(page, "last job")
    expect(page.locator("#timeline tr", has_text="wait")).to_contain_text("critical path")
    expect(page.locator("#log li").last).to_contain_text("CREATE_FAILED")
    assert list(faults(page)) == []
    page.get_by_label("Search the log").fill("many/29")
    page.keyboard.press("Enter")
    expect(page.locator("#log li")).to_have_count(1)
    with page.expect_download() as download:
        follow(page, "Download")
    assert " web CREATE_COMPLETE\n" in download.value.path().read_text()


def test_a_failure_among_500_tangled_resources_is_found_in_the_graph_and_the_timeline(page, site):
    pick = random.Random(9).randrange
    needs = [{f"r{pick(n)}", f"r{pick(n)}"} if n else () for n in range(499)]
    resources = {f"r{n}": value(n, depends_on=sorted(some)) for n, some in enumerate(needs)}
    resources["wrong"] = value({"str_split": [",", attr("web", "name"), 5]}, depends_on="r498")
    body = {"template": hot(resources | {"web": server("web")}), "provider": "simulator"}
    site.api("PUT", "networks/default/stacks/large", body)
    page.goto("/n/default/stacks/large/graph/")
    reaches(page, "CREATE_FAILED")

    expect(page.locator(".box")).to_have_count(501)
    places = page.locator(".box rect").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )
    room = page.locator("#graph-canvas").bounding_box()
    for x, y, size in (("left", "right", "width"), ("top", "bottom", "height")):
        extent = max(each[y] for each in places) - min(each[x] for each in places)
        assert room[size] / 2 < extent <= room[size]
    assert not [pair for pair in combinations(places, 2) if overlap(*pair)]

    page.get_by_label("Find a name").fill("failed")
    page.keyboard.press("Enter")
    expect(box(page, "wrong")).to_be_in_viewport()
    expect(page.locator("#graph-detail")).to_contain_text("index past the end")
    follow(page, "Resource")
    expect(page.locator("tr:target")).to_contain_text("wrong")
    follow(page, "last job")
    expect(page.locator("#first-cause")).to_contain_text("wrong")
    assert list(faults(page, ["dark"])) == []


LONG_LOG = """
from datetime import timedelta
from django.utils import timezone
from project.jobs.models import Event
from project.networks.models import Network

now = timezone.now()
jobs = Network.objects.get(name="default").jobs
job = jobs.create(title="Long", status={!r}, wake_at=now + timedelta(days=1))
messages = (f"Ärger {{n}}" if n in (0, 3000) else "calm" for n in range(11_000))
Event.objects.bulk_create(Event(job=job, at=now, about="web", message=each) for each in messages)
print(job.get_absolute_url())
"""


def _is_update(response):
    return response.status == 200 and "live-stamp" in response.request.headers


@pytest.mark.parametrize("status", ["failed", "queued"])
def test_a_search_of_a_long_log_goes_on_until_it_has_every_find(page, site, status):
    url = site.python(LONG_LOG.format(status))
    for words, lines in (("ärger", ["Ärger 0", "Ärger 3000"]), ("öde", ["line has that"])):
        page.goto(f"{url}?q={words}")
        if status == "queued":
            follow(page, "Search them")
            with page.expect_response(_is_update):
                pass
        expect(page.locator("#log .earlier")).to_have_count(0)
        expect(page.locator("#log li:visible")).to_contain_text(lines)
        expect(page.locator("#log li:visible")).to_have_count(len(lines))


def overlap(one, other):
    return all(
        one[start] < other[end] and other[start] < one[end]
        for start, end in (("left", "right"), ("top", "bottom"))
    )
