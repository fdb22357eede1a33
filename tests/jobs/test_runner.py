import threading
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from nodes.software.runs import Follower, new_ticket
from project.errors import Conflict
from project.jobs import control, sweep
from project.jobs.graph import Steps
from project.jobs.lease import Lease
from project.jobs.masking import Masker
from project.jobs.models import Job
from project.jobs.polling import Poller
from project.jobs.registry import registered
from project.jobs.run import Failure
from project.jobs.turn import take_turn


@pytest.fixture
def submit(yard, monkeypatch):
    def submit(body, **options):
        monkeypatch.setitem(registered().bodies, body.__name__, body)
        return control.submit(yard.network, body.__name__, "Test", {}, **options)

    return submit


def expire(job):
    Job.objects.filter(id=job.id).update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_step_starts_when_its_own_needs_end_and_not_with_its_layer(yard, submit):
    slow_may_end, order = threading.Event(), []

    async def body(run):
        async def step(name):
            if name == "slow":
                assert await run.call(slow_may_end.wait, 10)
            order.append(name)
            if name == "after quick":
                slow_may_end.set()

        await Steps(run).graph({"slow": [], "quick": [], "after quick": ["quick"]}, step)

    assert yard.finish(submit(body)).status == "succeeded"
    assert order == ["quick", "after quick", "slow"]


def test_a_failure_skips_dependents_and_lets_other_branches_end(yard, submit):
    done, skipped = [], []

    async def body(run):
        async def step(name):
            if name == "bad":
                raise Failure("It broke.")
            await run.sleep(0.01)
            done.append(name)

        needs = {"bad": [], "child": ["bad"], "grandchild": ["child"], "a": [], "b": ["a"]}
        await Steps(run).graph(needs, step, skipped.append)

    job = yard.finish(submit(body))
    assert (job.status, job.error) == ("failed", "It broke.")
    assert (done, skipped) == (["a", "b"], ["child", "grandchild"])


def test_what_was_written_is_committed_before_a_call(yard, submit):
    seen = []

    async def body(run):
        run.event("step", "INTENT")
        await run.call(lambda: seen.append(len(run.ledger)))
        seen.append(run.job.events.count())

    yard.finish(submit(body))
    assert seen == [0, 1]


def test_a_doubled_message_runs_the_job_once(submit):
    turns = []

    async def body(run):
        turns.append(1)
        take_turn(run.job.id)

    job = submit(body)
    take_turn(job.id)
    take_turn(job.id)
    assert turns == [1]


def test_a_worker_that_lost_its_lease_neither_writes_nor_calls(submit):
    calls = []

    async def body(run):
        expire(run.job)
        assert Lease.take(run.job.id)
        run.event("step", "TOO LATE")
        await run.call(calls.append, 1)

    take_turn((job := submit(body)).id)
    job.refresh_from_db()
    assert (calls, job.events.count(), job.status) == ([], 0, "running")


def test_a_job_that_only_waits_gives_its_slot_back_until_it_is_nudged(yard, submit):
    async def body(run):
        if not run.job.nudges:
            await run.nudged(3600)

    take_turn((job := submit(body)).id)
    assert Job.objects.unheld().exists()
    assert not Job.objects.due().exists()
    control.nudge(Job.objects.all())
    assert Job.objects.due().exists()
    assert yard.finish(job).status == "succeeded"


def test_one_job_has_a_subject_and_another_may_wait_behind_it(yard, submit):
    async def body(run):
        run.event("step", "DONE")

    first = submit(body, subject="stack:1", actor="ada")
    with pytest.raises(Conflict, match='ada is running "Test"'):
        submit(body, subject="stack:1")
    second = submit(body, subject="stack:1", behind_others=True)
    take_turn(second.id)
    assert not second.events.exists()
    assert [yard.finish(job).status for job in (first, second)] == ["succeeded"] * 2


def test_the_sweep_rings_once_for_a_job_whose_worker_died(submit, monkeypatch):
    rung = []
    monkeypatch.setattr(control, "ring", lambda job_id, queue: rung.append(job_id))

    async def body(run):
        raise AssertionError

    Lease.take((job := submit(body)).id)
    rung.clear()
    time.sleep(0.01)
    sweep.ring_for_due_jobs()
    assert rung == []
    expire(job)
    sweep.ring_for_due_jobs()
    sweep.ring_for_due_jobs()
    assert rung == [job.id]


def test_steps_that_poll_share_one_read(yard, submit):
    reads = []

    def read(keys):
        reads.append(sorted(keys))
        return {key: key.upper() for key in keys}

    async def body(run):
        poller = Poller(run, read)

        async def step(name):
            assert await poller.look(name, 0.01 if name == "a" else 4) == name.upper()

        await Steps(run).graph({"a": [], "b": [], "c": []}, step)

    assert yard.finish(submit(body)).status == "succeeded"
    assert reads == [["a", "b", "c"]]


def test_a_shared_read_outlives_the_step_that_began_it(yard, submit):
    may_answer = threading.Event()

    async def body(run):
        poller = Poller(run, lambda keys: may_answer.wait(10) and dict.fromkeys(keys, "up"))
        first, second = (run.loop.spawn(poller.look(name, 0)) for name in "ab")
        await run.sleep(0.05)
        run.loop.abandon(first, TimeoutError())
        may_answer.set()
        while run.loop.calls_in_flight:
            await run.sleep(0.01)
        await run.sleep(0.01)
        assert second.settled and second.result() == "up"

    assert yard.finish(submit(body)).status == "succeeded"


def test_a_step_that_is_abandoned_in_a_queue_lets_nobody_past_the_one_inside(yard, submit):
    order = []

    async def body(run):
        async def step(name):
            async with run.alone("key"):
                order.append(f"{name} in")
                await run.sleep(0.05)
                order.append(f"{name} out")

        _, second, third = (run.loop.spawn(step(name)) for name in "abc")
        await run.sleep(0)
        run.loop.abandon(second, TimeoutError())
        await third

    assert yard.finish(submit(body)).status == "succeeded"
    assert order == ["a in", "a out", "c in", "c out"]


def test_a_bug_fails_the_job_and_leaks_no_secret(yard, submit, caplog):
    secret = "hunter2" * 2

    async def body(run):
        run.mask.add(secret)
        raise KeyError(secret)

    assert yard.finish(submit(body)).error == "Unexpected KeyError: '******'"
    assert "KeyError" in caplog.text
    assert secret not in caplog.text


@pytest.mark.parametrize(
    ("secret", "text", "expected"),
    [
        ("s3cret!", "the s3cret!s", "the ******s"),
        ("s3cret!", "czNjcmV0IQ== s3cret%21", "****** ******"),
        ('a"b\\cdef', r'{"k": "a\"b\\cdef"}', '{"k": "******"}'),
        ("1", "pin 1 on 10.0.0.1, 12.", "pin ****** on 10.0.0.1, 12."),
    ],
)
def test_masking_knows_the_usual_spellings(secret, text, expected):
    assert Masker([secret])(text) == expected


def test_no_event_holds_a_coloured_secret_wherever_a_chunk_of_a_log_ends(yard, submit):
    log = b"db=hunter2-\x1b[01;31mpass\n"

    async def body(run):
        run.mask.add("hunter2-pass")
        run.event("web", "", "db=hunter2-\0pass")
        for cut in range(len(log)):
            ticket = new_ticket()
            follower = Follower(SimpleNamespace(run=run), None, "web", ticket, lambda: None)
            follower.show(0, log[:cut], False, cut)
            follower.show(0, log[ticket["shown"][0] :], True, len(log))

    events = yard.finish(submit(body)).events.filter(about="web")
    assert [each.message for each in events] == ["db=******"] * (len(log) + 1)


def test_a_payload_is_read_once_and_is_in_no_row_that_a_commit_writes(yard, monkeypatch):
    async def body(run):
        for _ in range(3):
            await run.call(lambda: run.job.payload["file"])

    monkeypatch.setitem(registered().bodies, "upload", body)
    job = control.submit(yard.network, "upload", "Test", {"file": "x" * 100_000})
    with CaptureQueriesContext(connection) as queries:
        assert yard.finish(job).status == "succeeded"
    assert [each["sql"][:6] for each in queries if "jobs_payload" in each["sql"]] == ["SELECT"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM jobs_job")
        assert len(str(cursor.fetchall())) < 2000
