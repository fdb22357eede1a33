import threading
import time

import pytest
from django.db import connection

from project.errors import Conflict, Refused
from project.jobs.models import Job
from project.jobs.turn import take_turn
from stacks import actions, jobs
from tests.fixtures.templates import (
    assert_records_match,
    attr,
    group,
    names,
    ref,
    server,
    two_tier,
    value,
    waiting,
)
from tests.fixtures.yard import hot

BRANCHES = hot(
    {
        "bad": server("bad"),
        "child": server("child", keys={"depends_on": "bad"}),
        "other": server("other"),
        "later": server("later", keys={"depends_on": "other"}),
    }
)


def in_thread(function, *args):
    def work():
        try:
            function(*args)
        finally:
            connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    return thread


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("effect", ["throttle", "lose_answer"])
@pytest.mark.parametrize("call", ["create", "update", "delete", "read"])
def test_passing_faults_are_retried(yard, call, effect):
    yard.simulate(faults=[{"call": call, "effect": effect, "times": 5}])
    yard.deploy(two_tier(1))
    yard.deploy(two_tier(2))
    assert names(yard.things("server")) == ["db", "new", "web"]
    assert_records_match(yard)


def test_a_fault_that_does_not_pass_ends_the_tries(yard):
    yard.simulate(faults=[{"effect": "throttle"}])
    assert (
        yard.attempt(hot({"web": server("web")})).error == "web: Too many requests. (tried 8 times)"
    )


@pytest.mark.parametrize("effect", ["refuse", "break"])
def test_a_real_fault_skips_dependents_and_a_retry_goes_on_from_there(yard, effect):
    yard.simulate(faults=[{"name": "bad", "effect": effect, "message": "No room.", "times": 1}])
    yard.attempt(BRANCHES)
    assert (yard.stack().status, yard.stack().reason) == ("CREATE_FAILED", "bad: No room.")
    assert yard.statuses() == {
        "bad": "CREATE_FAILED",
        "child": "CREATE_SKIPPED",
        "other": "CREATE_COMPLETE",
        "later": "CREATE_COMPLETE",
    }
    other = yard.ids()["other"]
    assert yard.run(actions.request_retry(yard.stack())).error == ""
    assert (yard.stack().status, yard.ids()["other"]) == ("CREATE_COMPLETE", other)
    assert names(yard.things()) == ["bad", "child", "later", "other"]


def test_a_fix_may_drop_what_failed(yard):
    yard.simulate(faults=[{"name": "bad", "effect": "break"}])
    yard.attempt(BRANCHES)
    yard.deploy(hot({"other": server("other")}))
    assert (names(yard.things()), list(yard.statuses())) == (["other"], ["other"])


def test_a_rolled_back_create_is_no_dead_end(yard):
    yard.simulate(faults=[{"name": "bad", "times": 1}])
    job = yard.attempt(BRANCHES, rollback=True)
    assert (job.status, yard.stack().status, yard.things()) == ("failed", "ROLLBACK_COMPLETE", {})
    assert yard.stack().reason.startswith("bad: ")
    yard.deploy(BRANCHES)
    assert yard.stack().status == "CREATE_COMPLETE"


def test_a_failed_rollback_can_be_retried(yard):
    yard.deploy(hot({"base": server("base")}))
    yard.simulate(faults=[{"name": "bad"}, {"call": "delete", "name": "other", "times": 1}])
    yard.attempt(BRANCHES, rollback=True)
    assert yard.stack().status == "UPDATE_ROLLBACK_FAILED"
    yard.run(actions.request_retry(yard.stack()))
    assert (yard.stack().status, names(yard.things())) == ("UPDATE_ROLLBACK_COMPLETE", ["base"])


def test_an_update_whose_answer_never_came_is_undone_by_a_rollback(yard):
    yard.deploy(hot({"wall": group("wall", 22)}))
    before = yard.things()
    yard.simulate(faults=[{"call": "update", "effect": "lose_answer", "times": 8}])
    yard.attempt(hot({"wall": group("wall", 23)}), rollback=True)
    assert (yard.stack().status, yard.things()) == ("UPDATE_ROLLBACK_COMPLETE", before)


def test_a_value_that_fails_only_during_the_deploy_points_at_its_line(yard):
    broken = value({"str_split": [",", attr("web", "first_address"), 5]})
    job = yard.attempt(hot({"web": server("web"), "part": broken}))
    assert job.error.startswith("part: template.yaml:")
    assert yard.statuses() == {"web": "CREATE_COMPLETE", "part": "CREATE_FAILED"}


def test_things_go_in_the_reverse_of_their_order(yard):
    chain = {"a": server("a"), "b": value(ref("a")), "c": server("c", keys={"depends_on": "b"})}
    yard.deploy(hot(chain))
    gone = [event.split()[0] for event in yard.events(yard.delete()) if "DELETE_COMPLETE" in event]
    assert gone == ["c", "b", "a", "app"]


def test_a_failed_delete_can_be_retried_or_leave_a_resource_behind(yard):
    yard.deploy(BRANCHES)
    yard.simulate(faults=[{"call": "delete", "name": "child"}])
    for _ in range(2):
        assert yard.delete().status == "failed"
    assert yard.statuses() == {"bad": "DELETE_SKIPPED", "child": "DELETE_FAILED"}
    assert yard.delete(leave=["child"]).error == ""
    assert (yard.stack().status, names(yard.things())) == ("DELETE_COMPLETE", ["child"])
    assert_records_match(yard)


def test_what_is_already_gone_deletes_cleanly(yard):
    yard.deploy(two_tier())
    yard.provider.connect().cloud.things.delete()
    assert yard.delete().error == ""
    assert yard.assets() == []


def test_a_protected_stack_is_not_deleted(yard):
    yard.deploy(hot())
    actions.protect(yard.access, yard.stack(), True)
    with pytest.raises(Refused, match="protected"):
        yard.delete()


def test_a_deleted_stacks_name_is_free_again(yard):
    yard.deploy(hot())
    yard.delete()
    yard.deploy(hot())
    assert yard.stack().status == "CREATE_COMPLETE"


def test_cancel_ends_a_wait(yard):
    yard.simulate(answer_signals=False)
    take_turn((job := yard.submit(yard.request(hot(waiting(3600))))).id)
    actions.cancel(yard.access, yard.stack())
    assert yard.finish(job).status == "cancelled"
    assert (yard.stack().status, yard.stack().reason) == ("CREATE_FAILED", "Cancelled.")
    assert yard.statuses()["wait"] == "CREATE_FAILED"


def test_cancel_before_the_start_leaves_the_stack_as_it_was(yard):
    yard.deploy(hot({"a": value(1)}))
    job = yard.submit(yard.request(hot({"a": value(2)})))
    actions.cancel(yard.access, yard.stack())
    assert (yard.finish(job).status, yard.stack().status) == ("cancelled", "CREATE_COMPLETE")


def test_a_delete_during_a_create_cancels_drains_and_deletes(yard):
    yard.simulate(least_delay=600)
    worker = in_thread(take_turn, (create := yard.submit(yard.request(BRANCHES))).id)
    until(lambda: len(yard.things()) == 2)
    yard.simulate()
    delete = yard.submit(actions.request_delete(yard.stack()))
    worker.join()
    assert yard.stack().status == "DELETE_IN_PROGRESS"
    assert (yard.finish(create).status, yard.finish(delete).status) == ("cancelled", "succeeded")
    assert (yard.stack().status, yard.things(), yard.assets()) == ("DELETE_COMPLETE", {}, [])


@pytest.mark.parametrize("exists", [False, True])
def test_of_people_deploying_at_once_one_runs_and_the_others_are_told(yard, exists):
    if exists:
        yard.deploy(hot())
    requests, told, start = [yard.request(BRANCHES) for _ in range(4)], [], threading.Barrier(4)

    def deploy(request):
        start.wait()
        try:
            yard.submit(request)
        except Conflict as conflict:
            told.append(str(conflict))

    for thread in [in_thread(deploy, request) for request in requests]:
        thread.join()
    assert Job.objects.active().count() == 1
    assert told == ['(command line) is running "Deploy app". Wait for it, or cancel it.'] * 3


def test_a_stack_is_not_left_in_progress_by_a_job_that_could_not_say_how_it_ended(yard):
    job = yard.submit(yard.request(hot()))
    Job.objects.filter(id=job.id).update(status="failed", error="Refused.", holds_subject=False)
    jobs.free_stacks_without_a_job()
    assert (yard.stack().status, yard.stack().reason) == ("CREATE_FAILED", "Refused.")
