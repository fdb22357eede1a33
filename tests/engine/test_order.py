"""Dependencies that templates leave unsaid, where many wait for many."""

import pytest

from stacks.engine import order
from tests.fixtures.templates import group, server
from tests.fixtures.yard import hot

GROUPS = {f"g{n}": group(f"g{n}") for n in range(3)}
SERVERS = {f"s{n}": server(f"s{n}") for n in range(2)}


@pytest.fixture(autouse=True)
def few_are_many(monkeypatch):
    monkeypatch.setattr(order, "MOST_DIRECT", 2)


def places(yard, job, names, status):
    events = yard.events(job)
    return [events.index(f"{name} {status}") for name in names]


@pytest.mark.parametrize("prefix", ["", "inner/"])
def test_servers_come_after_all_groups_and_go_before_them(yard, prefix):
    yard.simulate(least_delay=0.03)
    template = hot(SERVERS | GROUPS)
    outer = hot({"inner": {"type": "inner.yaml"}}) if prefix else template
    servers, groups = ([prefix + name for name in each] for each in (SERVERS, GROUPS))

    job = yard.attempt(outer, files={"inner.yaml": template})
    begun = places(yard, job, servers, "CREATE_IN_PROGRESS")
    assert max(places(yard, job, groups, "CREATE_COMPLETE")) < min(begun)
    assert len(yard.stack().resources.get(path=servers[0]).versions[-1]["needs"]) == 1

    job = yard.delete()
    begun = places(yard, job, groups, "DELETE_IN_PROGRESS")
    assert max(places(yard, job, servers, "DELETE_COMPLETE")) < min(begun)
    assert (job.status, yard.things()) == ("succeeded", {})


def test_a_server_that_one_group_needs_still_waits_for_the_others(yard):
    late = group("late") | {"depends_on": "s0"}
    job = yard.attempt(hot(SERVERS | GROUPS | {"late": late}))
    assert job.status == "succeeded", job.error
    first, second = places(yard, job, SERVERS, "CREATE_IN_PROGRESS")
    *others, last = places(yard, job, [*GROUPS, "late"], "CREATE_COMPLETE")
    assert max(others) < first < last < second
    assert yard.delete().status == "succeeded"


def test_a_group_that_fails_keeps_the_servers_from_starting(yard):
    yard.simulate(faults=[{"kind": "security_group", "name": "g1"}])
    yard.attempt(hot(SERVERS | GROUPS))
    assert yard.statuses() == {
        **dict.fromkeys(SERVERS, "CREATE_SKIPPED"),
        **dict.fromkeys(GROUPS, "CREATE_COMPLETE"),
        "g1": "CREATE_FAILED",
    }
