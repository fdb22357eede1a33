from datetime import timedelta

import pytest
from django.utils import timezone

from nodes.batches.models import Reachability
from nodes.models import BootLog
from project.networks.models import Role
from stacks import catalog
from stacks.overview.concerns import concerns
from stacks.overview.holdings import holdings
from tests.fixtures.templates import server, volume
from tests.fixtures.yard import Yard, hot
from tests.pages.visitor import Visitor

ADDRESS = {"type": "AWS::EC2::EIP"}


@pytest.fixture
def visitor(yard):
    return Visitor(yard, "operator", Role.OPERATOR)


def named(yard):
    return {each.slug: [row.name for row in each.rows] for each in concerns(yard.network)}


def add_stack(yard, name, status="CREATE_COMPLETE", **fields):
    return yard.network.stacks.create(provider=yard.provider, name=name, status=status, **fields)


def add_node(yard, name, status="running", **fields):
    return yard.network.nodes.create(provider=yard.provider, name=name, status=status, **fields)


def test_stacks_need_you_when_they_fail_roll_back_or_drift(yard, visitor):
    add_stack(yard, "fine")
    add_stack(yard, "gone", "DELETE_COMPLETE", drifted=True)
    add_stack(Yard("other"), "theirs", "CREATE_FAILED")
    assert "Nothing needs you" in visitor.get("")
    add_stack(yard, "back", "UPDATE_ROLLBACK_COMPLETE")
    add_stack(yard, "broken", "CREATE_FAILED", reason="No <b>room</b>.")
    add_stack(yard, "moved", drifted=True)
    assert named(yard) == {"failed-stacks": ["broken", "back"], "drifted-stacks": ["moved"]}
    assert "broken CREATE_FAILED just now No <b>room</b>." in visitor.get("")
    assert "Nothing needs you" not in visitor.text


def test_a_stopped_node_needs_nobody(yard):
    for name, status in (("silent", "running"), ("off", "stopped")):
        Reachability.objects.create(node=add_node(yard, name, status), reachable=False)
    Reachability.objects.create(node=add_node(yard, "fine"), reachable=True)
    BootLog.objects.create(node=add_node(yard, "unbooted"), status="failed")
    add_node(yard, "lost", "missing")
    assert named(yard) == {"unreachable-nodes": ["silent"], "broken-nodes": ["lost", "unbooted"]}


def test_a_failed_job_shows_for_a_day_unless_its_stack_speaks_for_it(yard):
    now = timezone.now()
    for title, fields in {
        "recent": {},
        "old": {"finished_at": now - timedelta(hours=25)},
        "plan": {"routine": True},
        "check": {"routine": True, "kind": "drift"},
        "deploy": {"subject": "stack:1"},
    }.items():
        common = {"title": title, "status": "failed", "wake_at": now, "finished_at": now}
        yard.network.jobs.create(**common | fields)
    assert sorted(named(yard)["failed-jobs"]) == ["check", "recent"]


def test_a_long_list_has_a_page_of_its_own(yard, visitor):
    for number in range(7):
        add_stack(yard, f"moved{number}", drifted=True)
    assert "Show all 7" in visitor.get("")
    assert "moved6" not in visitor.text
    assert "moved6" in visitor.get("overview/all/?of=drifted-stacks")
    visitor.get("overview/all/?of=nonsense")
    assert visitor.response.status_code == 404


def test_a_running_job_shows_and_then_what_it_made(yard, visitor):
    job = yard.submit(yard.request(hot({"a": server("a"), "b": volume("b"), "c": ADDRESS})))
    assert f"{job.title} queued" in visitor.get("")
    assert yard.finish(job).status == "succeeded"
    assert "No job is running." in visitor.get("")
    assert holdings(yard.network) == [(yard.provider, 1, 1, 1, 1)]


def test_the_first_run_offers_the_catalog_to_operators_only(yard, visitor):
    entry = catalog.entries()[0]
    assert entry.title in visitor.get("")
    assert entry.title not in Visitor(yard, "viewer", Role.VIEWER).get("")


def test_search_finds_stacks_nodes_and_addresses_of_this_network_only(yard, visitor):
    yard.deploy(hot({"spare": ADDRESS}), name="Shop")
    add_node(yard, "shop-web", address="10.9.8.7")
    add_stack(yard, "shop-old", "DELETE_COMPLETE")
    add_node(Yard("other"), "shop-theirs", address="10.9.8.6")
    assert "2 matches" in visitor.get("search/?q=+SHOP+")
    assert "1 match for" in visitor.get("search/?q=10.9.8")
    assert "shop-web" in visitor.text
    address = yard.assets()[0].facts["address"]
    assert f"Public addresses 1 {address} ready Shop" in visitor.get(f"search/?q={address}")


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("%25", "Nothing fits."),
        ("<i>", "0 matches for “<i>”"),
        ("a%00", "control character"),
        ("a" * 201, "200 characters"),
    ],
    ids=["wildcard", "markup", "null", "long"],
)
def test_odd_searches_get_a_plain_answer(yard, visitor, text, answer):
    add_stack(yard, "app")
    assert answer in visitor.get(f"search/?q={text}")
