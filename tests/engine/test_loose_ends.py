"""A job that was cut short, or that found the provider otherwise, leaves a way on."""

import secrets
import time

from nodes.assets import calls
from project.jobs import run as run_module
from project.jobs.ledger import Ledger
from project.jobs.models import Job
from project.jobs.turn import take_turn
from stacks import actions
from stacks.models import Signal, SignalHandle
from tests.fixtures.templates import key_pair, server, volume, waiting
from tests.fixtures.yard import hot


def test_an_update_of_a_thing_that_is_gone_has_a_way_on(yard):
    yard.deploy(hot({"db": server("db")}))
    yard.provider.connect().cloud.things.delete()
    yard.attempt(hot({"db": server("db", flavor="m1.small")}))
    drift = yard.finish(actions.check_drift(yard.access, yard.stack())).result["drift"]
    retry = yard.run(actions.request_retry(yard.stack()))
    back = yard.roll_back() if retry.status == "failed" else retry
    assert back.status == "succeeded", (drift, retry.error, back.error, yard.stack().status)


def test_a_cancelled_growth_of_a_volume_can_be_rolled_back(yard, monkeypatch):
    yard.deploy(hot({"data": volume("data", 1)}))
    yard.simulate(least_delay=0.6)
    job, commit = yard.submit(yard.request(hot({"data": volume("data", 5)}))), Ledger.commit

    def cancelling(self, **changes):
        commit(self, **changes)
        if any(asset.state == "updating" for asset in yard.assets()):
            Job.objects.filter(id=job.id).update(cancel_requested=True)

    monkeypatch.setattr(Ledger, "commit", cancelling)
    assert yard.finish(job).status == "cancelled"
    time.sleep(0.7)
    yard.finish(actions.check_drift(yard.access, yard.stack()))
    back = yard.roll_back()
    assert back.status == "succeeded", back.error


def test_a_slow_update_is_not_sent_again_at_every_turn(yard, monkeypatch):
    """Time is scaled: really, the job parks between polls from 250 s on."""
    yard.deploy(hot({"db": server("db")}))
    monkeypatch.setattr(run_module, "PARK_AFTER", 0.1)
    monkeypatch.setattr(calls, "POLL_SHARE", 0.2)
    monkeypatch.setattr(calls, "MOST_BETWEEN_POLLS", 0.3)
    monkeypatch.setattr(calls, "MOST_PENDING_SECONDS", 4)
    yard.simulate(least_delay=1)
    job = yard.attempt(hot({"db": server("db", flavor="m1.small")}))
    assert job.status == "succeeded", job.error


def test_a_delete_whose_answers_were_lost_is_not_taken_for_undone(yard):
    yard.deploy(hot({"key": key_pair("deploy", 0)}))
    yard.simulate(faults=[{"call": "delete", "effect": "lose_answer", "times": 8}])
    job = yard.attempt(hot({"key": key_pair("deploy", 1)}), rollback=True)
    assert yard.stack().status == "UPDATE_ROLLBACK_COMPLETE"
    assert yard.things("key_pair"), yard.events(job)


def test_a_retry_forgets_failure_signals(yard):
    yard.simulate(answer_signals=False)
    job = yard.submit(yard.request(hot(waiting(30, 2))))
    take_turn(job.id)

    def signal(success):
        body = {"id": None, "success": success, "reason": "old", "data": None}
        Signal.objects.create(handle=SignalHandle.objects.get(), body=body)

    signal(False)
    assert yard.finish(job).status == "failed"
    signal(False)  # The second node, a moment later.
    signal(True), signal(True)
    retry = yard.run(actions.request_retry(yard.stack()))
    assert retry.status == "succeeded", retry.error


def test_drift_reports_a_thing_that_has_failed(yard):
    yard.deploy(hot({"db": server("db")}))
    yard.provider.connect().cloud.things.update(failure="The host died.")
    assert yard.finish(actions.check_drift(yard.access, yard.stack())).result["drift"]


def test_a_fix_may_lower_the_size_of_a_volume_that_was_never_made(yard):
    yard.simulate(faults=[{"kind": "volume", "effect": "throttle"}])
    yard.attempt(hot({"data": volume("data", 1000)}))
    assert not yard.things()
    yard.simulate()
    yard.deploy(hot({"data": volume("data", 10)}))


def test_a_fix_does_not_first_make_the_spec_that_failed(yard):
    yard.simulate(faults=[{"name": "big", "effect": "throttle"}])
    yard.attempt(hot({"db": server("big", flavor="m1.xlarge")}))
    yard.deploy(hot({"db": server("small", flavor="m1.tiny")}))


def test_an_alias_that_moves_while_a_job_is_parked_does_not_change_what_runs(yard):
    yard.simulate(answer_signals=False)
    alias = yard.provider.aliases.create(what="image", pattern="ami-*", target="debian")
    db = server("db", image="ami-1", keys={"depends_on": "wait"})
    planned = yard.finish(actions.plan(yard.access, yard.request(hot({"db": db, **waiting()}))))
    job = actions.deploy_plan(yard.access, planned)
    take_turn(job.id)
    alias.target = "other"
    alias.save()
    body = {"id": None, "success": True, "reason": "", "data": None}
    Signal.objects.create(handle=SignalHandle.objects.get(), body=body)
    take_turn(job.id)
    assert [spec["image"] for spec in yard.things("server").values()] == ["debian"]


def test_a_long_export_name_ends_its_job(yard):
    template = {
        "Resources": {"H": {"Type": "AWS::CloudFormation::WaitConditionHandle"}},
        "Outputs": {"O": {"Value": "x", "Export": {"Name": secrets.token_hex(3000)}}},
    }
    job = yard.submit(yard.request(template))
    take_turn(job.id)
    job.refresh_from_db()
    assert not job.is_active


def test_a_nul_in_a_resource_name_leaves_no_stack_in_progress(yard):
    job = yard.attempt(hot({"a\0b": server("a")}))
    assert not yard.network.stacks.filter(status__endswith="PROGRESS").exists(), job.error
