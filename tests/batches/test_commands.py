"""Commands and scripts on real sshd hosts."""

import socket
import threading

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from nodes.batches import actions, reachability
from nodes.batches.commands import Command, Script
from nodes.batches.models import HELD_BACK, Reachability, Result
from nodes.batches.output import GAP, MOST_BYTES
from nodes.batches.reports import folded
from nodes.groups.layers import Merged
from nodes.models import Asset, Node
from project.jobs import control
from project.jobs.ledger import Ledger
from project.jobs.models import Job
from project.jobs.turn import take_turn
from tests.fixtures.crashing import Killed
from tests.fixtures.machines import add
from tests.labs.processes import wait_until

FAILS_ON_A = Command(command='echo out; [ "$(hostname)" != a ] || { echo err >&2; exit 3; }')
TREE = "setsid sleep 901 & env -i sleep 902 & sudo sleep 903 & trap '' TERM; echo on; sleep 904"


def sleepers(host):
    return host.run("pgrep -xr S,R,D sleep || true").split()


def test_it_goes_on_past_a_failure_and_is_run_again_only_there(yard, hosts, run):
    job = run(FAILS_ON_A)
    assert (job.status, job.error) == ("failed", "It failed on 1 of 3 nodes: a.")
    assert (job.of["a"].exit_code, job.of["a"].stdout, job.of["a"].stderr) == (3, "out\n", "err\n")
    assert [[each.name for each in fold] for fold in folded(job.of.values())] == [["a"], ["b", "c"]]
    again = yard.finish(actions.again(yard.access, job))
    assert [each.name for each in again.results.all()] == ["a"]


def test_a_rolling_batch_stops_at_its_failure_limit(yard, hosts, run):
    job = run(FAILS_ON_A, "b", "a", "c", at_once=1, failure_limit=1)
    assert job.statuses == ["succeeded", "failed", "skipped"]
    assert job.of["c"].reason == HELD_BACK
    assert list(actions.again(yard.access, job, undone=True).payload["nodes"].values()) == [
        "a",
        "c",
    ]


def test_a_stopped_node_is_skipped_and_a_result_outlives_its_node(hosts, run):
    Node.objects.filter(name="b").update(status="stopped")
    assert run(Command(command="true"), "b").status == "failed"
    job = run(Command(command="hostname"))
    assert (job.status, job.statuses) == ("succeeded", ["succeeded", "skipped", "succeeded"])
    Asset.objects.all().delete()
    assert job.results.get(name="c").stdout == "c\n"


def test_it_runs_as_the_login_unless_root_is_asked_for(yard, sshd, run):
    add(yard, sshd.hosts(["a"]), pinned=False)
    add(yard, sshd.hosts(["b"]), user="guest", sudo=False)
    assert [each.stdout for each in run(Command(command="id -un")).of.values()] == [
        "ops\n",
        "guest\n",
    ]
    job = run(Command(command="echo 'I am' $(id -un)", root=True))
    assert (job.of["a"].stdout, job.of["b"].status, job.of["b"].stdout) == (
        "I am root\n",
        "failed",
        "",
    )


def test_a_node_that_restarted_is_signed_in_to_anew(hosts, run):
    run(Command(command="true"))
    hosts[0].stop()
    hosts[0].start()
    hosts[1].stop()
    hosts[2].change_key()
    job = run(Command(command="true"))
    assert job.statuses == ["succeeded", "unreachable", "unreachable"]
    assert "host key has changed" in job.of["c"].reason


@pytest.mark.slow
@pytest.mark.parametrize("root", [False, True])
@pytest.mark.parametrize("command", [TREE, "sleep 905 & echo on"])
def test_a_time_out_ends_the_whole_tree(hosts, run, command, root):
    [result] = run(Command(command=command, root=root), "a", timeout=1).of.values()
    assert (result.status, result.reason) == ("timed_out", "It did not end within 1 s.")
    assert (result.stdout, sleepers(hosts[0])) == ("on\n", [])


@pytest.mark.parametrize(
    "errand", [Command(command="echo on; sleep 900"), Script(text="echo on; sleep 900")]
)
def test_output_is_live_and_a_cancel_ends_the_process(yard, hosts, errand):
    job = actions.submit(yard.access, errand, ["a", "b"], actions.Pace(at_once=1))
    worker = threading.Thread(target=lambda: (take_turn(job.id), connection.close()))
    worker.start()
    wait_until(lambda: any(each.stdout == "on\n" for each in job.results.all()), "output")
    control.cancel(yard.access, job)
    worker.join()
    assert yard.finish(job).status == "cancelled"
    assert [each.reason for each in job.results.all()] == ["", "It was not begun."]
    assert sleepers(hosts[0]) == []


@pytest.mark.parametrize(
    ("make", "status"),
    [(lambda text: Command(command=text), "failed"), (lambda text: Script(text=text), "succeeded")],
)
def test_nothing_runs_twice_after_a_dead_worker(yard, hosts, monkeypatch, make, status):
    job = actions.submit(yard.access, make("echo once | tee -a /tmp/ran; sleep 1"), ["a"])
    commit = Ledger.commit

    def dying(ledger, **changes):
        if hosts[0].path("/tmp/ran").exists():
            raise Killed
        commit(ledger, **changes)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Ledger, "commit", dying)
        take_turn(job.id)
    Job.objects.update(lease=None)
    result = yard.finish(job).results.get()
    assert (result.status, hosts[0].path("/tmp/ran").read_text()) == (status, "once\n")
    assert "interrupted" in result.reason or result.stdout == "once\n"


@pytest.mark.parametrize("errand", [Command(command="seq 900000"), Script(text="seq 900000")])
def test_long_output_keeps_its_head_and_its_tail(hosts, run, errand):
    text = run(errand, "a").of["a"].stdout
    assert text.startswith("1\n2\n") and text.endswith("\n899999\n900000\n")
    assert f"\n{GAP} It printed 6,188,895 bytes in all." in text
    assert len(text) < MOST_BYTES + 100


def test_a_script_gets_the_settings_and_secrets_are_masked(hosts, run, monkeypatch):
    monkeypatch.setattr(Merged, "values", {"word": "plain", "token": "hunter2-secret"})
    monkeypatch.setattr(Merged, "secrets", ["hunter2-secret"])
    assert run(Script(text='\ufeffecho "$word $token"\r\n'), "a").of["a"].stdout == "plain ******\n"
    job = run(Command(command="echo hunter2-secret"), "a")
    assert (job.title, job.result["detail"]) == ("Run echo: a", "echo ******")
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {Result._meta.db_table}")
        assert "plain" not in str(cursor.fetchall())


@pytest.mark.slow
def test_silent_nodes_do_not_hold_up_the_others(yard, sshd, run, monkeypatch):
    silent = sshd.hosts(40, local=True)
    add(yard, [*silent, sshd.host("zulu")])
    listeners = []
    for host in silent:
        host.stop()
        listeners.append(socket.create_server((host.address, host.port)))
    job = run(Command(command="true"), timeout=3)
    for each in listeners:
        each.close()
    assert job.statuses == ["unreachable"] * 40 + ["succeeded"]


def test_reads_do_not_grow_with_the_nodes(hosts, run):
    def reads(*references):
        with CaptureQueriesContext(connection) as queries:
            run(Command(command="true"), *references)
        return sum(q["sql"].startswith("SELECT") and "jobs_job" not in q["sql"] for q in queries)

    reads("all")  # A first contact pins each host key.
    assert reads("a") == reads("a", "b", "c")


def test_reachability_is_checked_only_when_due(yard, hosts):
    hosts[1].stop()
    reachability.start_rounds()
    assert yard.finish(Job.objects.get()).status == "succeeded"
    found = Reachability.objects.order_by("node__name")
    assert [each.reachable for each in found] == [True, False, True]
    assert "refused" in found[1].reason
    reachability.start_rounds()
    assert Job.objects.count() == 1


def test_a_jump_hosts_changed_key_does_not_end_the_round(yard, sshd):
    add(yard, [sshd.host("a", hidden=True)], jump=(gate := sshd.host()))
    add(yard, [sshd.host("b")])
    gate.change_key()
    reachability.start_rounds()
    assert yard.finish(Job.objects.get()).status == "succeeded"
    behind, other = Reachability.objects.order_by("node__name")
    assert (behind.reachable, other.reachable) == (False, True)
    assert "host key has changed" in behind.reason
