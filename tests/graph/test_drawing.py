import html
import json
import re

from stacks import actions
from stacks.graph import outline
from tests.fixtures.templates import attr, resource, server, two_tier, value
from tests.fixtures.yard import hot
from tests.tosca.test_translation import EVERYTHING, FILES

GRAPH = "stacks/app/graph/"


def boxes(visitor, url=GRAPH):
    visitor.get(url)
    found = json.loads(html.unescape(re.search('data-graph="([^"]*)"', visitor.html)[1]))
    return {box["path"]: box | {"needs": {found[n]["path"] for n in box["needs"]}} for box in found}


def plan_url(yard, template, *parameters):
    job = yard.finish(actions.plan(yard.access, yard.request(template, *parameters)))
    return f"stacks/~plans/{job.id}/graph/"


def test_a_plan_has_the_arrows_that_its_stack_will_have(operator, yard):
    members = {"count": 2, "resource_def": value(attr("db", "name"))}
    template = two_tier(many=resource("OS::Heat::ResourceGroup", members))
    planned = boxes(operator, plan_url(yard, template))
    yard.deploy(template)
    made = boxes(operator)
    assert {p: b["needs"] for p, b in planned.items()} == {p: b["needs"] for p, b in made.items()}
    assert made["mount"]["needs"] == {"data", "db"}
    assert (planned["many/1"]["word"], made["many/1"]["word"]) == ("create", "CREATE_COMPLETE")


def test_a_plan_shows_what_stays_and_what_goes(operator, yard):
    yard.deploy(hot({"a": value(1), "b": value(attr("a", "value"))}))
    planned = boxes(operator, plan_url(yard, hot({"a": value(1)})))
    assert {path: box["word"] for path, box in planned.items()} == {"a": "no change", "b": "delete"}
    assert planned["b"]["needs"] == {"a"}


def test_what_never_began_still_has_its_arrows(viewer, yard):
    yard.simulate(faults=[{"kind": "server", "times": 1, "message": "No room."}])
    yard.attempt(hot({"db": server("db"), "web": server("web", user_data=attr("db", "name"))}))
    found = boxes(viewer)
    assert (found["db"]["tone"], found["web"]["needs"]) == ("bad", {"db"})
    assert "No room." in found["db"]["reason"]


def test_a_box_leads_to_its_row_on_a_later_page_and_to_its_line(viewer, yard):
    yard.deploy(hot({f"r{n:03}": value(n) for n in range(101)}))
    row = yard.stack().resources.get(path="r100")
    viewer.get(f"{GRAPH}resource/?path=r100")
    assert f'id="resource-{row.id}"' in viewer.html
    viewer.get(f"{GRAPH}line/?path=r100")
    line = viewer.response.redirect_chain[0][0].partition("#")[2]
    assert re.search(rf'id="{line}">\d+</span><span>[^<]*r100', viewer.html)


def test_the_line_of_a_plan_shows_no_secret(operator, yard):
    hidden = {"word": {"type": "string", "hidden": True, "default": "open-sesame"}}
    url = plan_url(yard, hot({"a": value(1)}, parameters=hidden))
    text = operator.get(f"{url}line/?path=a")
    assert "default" in text
    assert "open-sesame" not in text
    assert "No line" in operator.get(f"{url}line/?path=b")


def test_the_outline_of_a_tosca_revision_is_what_was_made(viewer, yard):
    yard.deploy(EVERYTHING, files=FILES)
    made = {path: box["needs"] for path, box in boxes(viewer).items() if "/" not in path}
    declared = outline.of_revision(yard.stack().id, 1)
    assert {path: set(each["needs"]) for path, each in declared.items()} == made
