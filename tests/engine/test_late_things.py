"""A provider such as AWS may not show a thing for some time after it has made it."""

from dataclasses import replace

import pytest

from nodes.drivers.contract import State
from nodes.drivers.simulator.driver import SimulatedKind, Simulator
from nodes.models import AbandonedMarker
from project.jobs.models import Job
from stacks import actions
from tests.fixtures.templates import volume
from tests.fixtures.yard import hot

TEMPLATE = hot({"data": volume("data", 1)})


@pytest.fixture
def late(yard, monkeypatch):
    monkeypatch.setattr(Simulator, "late_seconds", 300)
    create = SimulatedKind.create
    monkeypatch.setattr(
        SimulatedKind, "create", lambda *a: replace(create(*a), state=State.PENDING)
    )
    return yard


def test_a_new_thing_that_reads_miss_is_waited_for(late, monkeypatch):
    read, misses = SimulatedKind.read, [{}, {}, {}]
    monkeypatch.setattr(SimulatedKind, "read", lambda *a: misses.pop() if misses else read(*a))
    late.deploy(TEMPLATE)
    assert (misses, len(late.things())) == ([], 1)


def test_a_new_thing_that_never_shows_is_gone_when_the_grace_ends(late, monkeypatch):
    monkeypatch.setattr(Simulator, "late_seconds", 0.2)
    monkeypatch.setattr(SimulatedKind, "read", lambda *_: {})
    assert "Somebody removed it" in late.attempt(TEMPLATE).error


def test_a_thing_that_has_been_ready_gets_no_grace(late):
    late.deploy(TEMPLATE)
    late.provider.connect().cloud.things.delete()
    drift = late.finish(actions.check_drift(late.access, late.stack())).result["drift"]
    assert [each["status"] for each in drift] == ["DELETED"]
    assert late.delete().status == "succeeded"
    assert not AbandonedMarker.objects.exists()


def test_a_new_thing_that_a_delete_may_have_missed_is_left_to_the_sweep(late, monkeypatch):
    job = late.submit(late.request(TEMPLATE))

    def miss_and_cancel(*_):
        Job.objects.filter(id=job.id).update(cancel_requested=True)
        return {}

    monkeypatch.setattr(SimulatedKind, "read", miss_and_cancel)
    monkeypatch.setattr(SimulatedKind, "delete", lambda *_: None)
    assert late.finish(job).status == "cancelled"
    (asset,) = late.assets()
    assert late.delete().status == "succeeded"
    assert [each.marker for each in AbandonedMarker.objects.all()] == [asset.marker]
