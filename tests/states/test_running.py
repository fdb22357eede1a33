"""Requisites, guards, rivals and crashes."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from nodes.drivers.containers.driver import Containers
from nodes.drivers.contract import DriverError
from nodes.drivers.simulator.driver import Simulator
from nodes.groups.layers import layer_of
from nodes.machines.models import Login
from nodes.profiles import actions as profiles
from nodes.profiles.launching import launch
from nodes.provisioning.actions import add_node
from nodes.provisioning.making import Recipe
from nodes.states import actions
from nodes.states.running import requisites
from project.jobs.control import cancel
from project.jobs.lease import LeaseLost
from project.jobs.models import Job
from project.jobs.run import Run
from project.jobs.turn import take_turn
from tests.fixtures import machines
from tests.states.declaring import apply, attached, failure, node, run, state, submit, volume


def summary(outcomes):
    return [(each["result"], bool(each["changes"])) for each in outcomes]


@pytest.mark.parametrize("test", [True, False])
def test_requisites(yard, test):
    changed, skipped, failed = (None if test else True, True), (True, False), (False, False)
    expected = [
        (volume("new", key="new"), changed),
        (state("absent", "nobody", key="same"), skipped),
        (volume("a/b", key="bad"), failed),
        (volume("a", require=["new", "same"]), changed),
        (volume("b", require=["new", "bad"]), failed),
        (volume("c", onchanges=["same", "new"]), changed),
        (volume("d", onchanges=["same"]), skipped),
        (volume("e", onchanges=["new", "bad"]), failed),
        (volume("f", onfail=["new", "bad"]), changed),
        (volume("g", onfail=["new"]), skipped),
        (volume("h", after=["bad"]), changed),
    ]
    states, results = zip(*expected, strict=True)
    assert summary(run(yard, *states, test=test)) == list(results)


def test_a_test_sees_what_earlier_states_would_do(yard):
    states = [
        node(),
        node(key="again"),
        volume(),
        attached(),
        state("volume_absent", "data", key="too early"),
        state("absent", "web"),
        state("volume_absent", "data"),
        attached(key="too late"),
    ]
    previews = run(yard, *states, test=True)
    assert [each["result"] for each in previews] == [
        None,
        True,
        None,
        None,
        False,
        None,
        None,
        False,
    ]
    assert [each["changes"] for each in run(yard, *states)] == [p["changes"] for p in previews]


def test_a_removal_and_the_states_of_volumes_keep_their_order():
    early, late = state("volume_absent", "a", key="early"), state("volume_absent", "b", key="late")
    removals = [state("absent", name, key=name) for name in ("web", "db")]
    needs = requisites.needs_of([early, *removals, node(key="n"), late], "")
    assert needs == {
        "early": set(),
        "web": {"early"},
        "db": {"early"},
        "n": {"web"},
        "late": {"web", "db"},
    }


def test_a_requisite_outranks_the_order_of_the_file(yard):
    assert apply(yard, attached(require=["v", "n"]), volume(key="v"), node(key="n")) == [True] * 3


def test_a_provider_is_asked_once(yard, monkeypatch):
    asked, discover = [], Simulator.discover
    monkeypatch.setattr(Simulator, "discover", lambda self: asked.append(1) or discover(self))
    assert apply(yard, *(node(f"web{n}") for n in range(5))) == [True] * 5
    assert len(asked) == 1


def test_records_answer_for_containers_that_a_state_does_not_concern(yard, monkeypatch):
    def down(self):
        raise DriverError("It is down.")

    local = yard.network.providers.create(name="local", driver="containers")
    monkeypatch.setattr(Containers, "discover", down)
    assert str(local.id) in submit(yard, test=True).payload["providers"]
    assert apply(yard, node(), state("absent", "web")) == [True, True]
    assert "local could not be asked" in failure(yard, node(provider="local"))
    assert "local could not be asked" in failure(yard, state("absent", "web", provider="local"))
    monkeypatch.setattr(Simulator, "discover", down)
    assert "simulator could not be asked" in failure(yard, state("absent", "web"))


def test_guards_run_on_their_node(yard, sshd):
    machines.add(yard, [host := sshd.host("judge")])
    host.run("touch /root/only-there")
    layer = layer_of(yard.network)
    layer.tree = {"guard_node": "judge"}
    layer.save()
    yes, no = "test -e '/root/only-there'", "echo 0; exit 3"
    guards = [{name: commands} for name in ("onlyif", "unless") for commands in ([yes], [yes, no])]
    states = [volume(f"v{n}", **guard) for n, guard in enumerate(guards)]
    assert [each["result"] for each in run(yard, *states, test=True)] == [None, True, True, None]
    assert apply(yard, *states) == [True, False, False, True]
    Login.objects.update(user="nobody-at-all")
    assert "could not run on judge" in failure(yard, volume(unless=["false"]))


@pytest.mark.parametrize(
    ("guard_node", "words"), [("", "needs a node"), ("web", "simulated"), ("gone", "on gone")]
)
def test_a_guard_with_nowhere_to_run_is_a_failure(yard, guard_node, words):
    apply(yard, node())
    assert words in failure(yard, volume(unless=["false"], guard_node=guard_node))


def test_runs_at_once_make_one_of_each(yard):
    yard.simulate(least_delay=0.1)
    jobs = [submit(yard, node(), volume(), attached()) for _ in range(3)]

    def work(job):
        try:
            return actions.outcomes(yard.finish(job)).values()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        for rivals in zip(*pool.map(work, jobs), strict=True):
            assert sorted(summary(rivals)) == [(True, False), (True, False), (True, True)]
    assert len(yard.things()) == len(yard.assets()) == 3


@pytest.mark.parametrize("is_launch", [False, True])
def test_a_state_waits_for_a_node_that_another_job_is_making(yard, is_launch):
    profiles.save(yard.access, "web", "", {})
    if is_launch:
        rival = launch(yard.access, "web")
    else:
        rival = add_node(yard.access, yard.provider, Recipe(name="web-1"))
    assert apply(yard, node("web-2")) == [True]
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(lambda: (time.sleep(0.5), yard.finish(rival), connection.close()))
        assert apply(yard, state("absent", "web-1")) == [True]
    assert later.result()[1].status == "succeeded"


def crash_at(monkeypatch, job, number):
    """Says whether the job came as far as that commit."""
    commit, count = Run.commit, itertools.count()

    def failing(self, **changes):
        if next(count) >= number:
            raise LeaseLost
        commit(self, **changes)

    with monkeypatch.context() as patch:
        patch.setattr(Run, "commit", failing)
        take_turn(job.id)
    return Job.objects.active().filter(id=job.id).update(lease=None)


@pytest.mark.slow
def test_no_crash_repeats_or_forgets_a_change(yard, monkeypatch):
    chain = [node(), volume(), attached(), state("volume_detached", "data")]
    chain += [state("volume_absent", "data"), state("absent", "web")]
    states = [chain[0]] + [
        each.model_copy(update={"onchanges": (before.key,)})
        for before, each in itertools.pairwise(chain)
    ]
    for number in itertools.count():
        yard.network.audit_records.all().delete()
        has_crashed = crash_at(monkeypatch, job := submit(yard, *states), number)
        outcomes = actions.outcomes(yard.finish(job)).values()
        assert summary(outcomes) == [(True, True)] * 6, (number, outcomes)
        assert (yard.things(), yard.assets()) == ({}, [])
        assert yard.network.audit_records.count() == 1 + 6
        if not has_crashed:
            break


def test_a_new_run_ends_what_a_cancelled_one_began(yard, monkeypatch):
    job = submit(yard, node(), volume())
    yard.simulate(least_delay=600)
    monkeypatch.setattr(Simulator, "poll_interval", 60)  # So that the job parks.
    take_turn(job.id)
    yard.provider.connect().cloud.things.update(busy_until=0)
    cancel(yard.access, job)
    assert yard.finish(job).status == "cancelled"
    assert apply(yard, node(), volume()) == [True, True]
    assert (
        [asset.state for asset in yard.assets()] == ["ready"] * len(yard.things()) == ["ready"] * 2
    )
