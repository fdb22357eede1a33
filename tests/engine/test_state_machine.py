"""Random deploys, faults, crashes, cancels and deletes keep the records equal to the things."""

import itertools

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from project.errors import Refused
from project.jobs import control
from project.jobs import run as run_module
from project.jobs.models import Job
from stacks import actions
from tests.fixtures.crashing import Saboteur
from tests.fixtures.templates import (
    attachment,
    attr,
    group,
    key_pair,
    ref,
    resource,
    server,
    volume,
)
from tests.fixtures.yard import Yard, hot

numbers = itertools.count()


@st.composite
def templates(draw):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    resources = {
        "wall": group("wall", pick(22, 80)),
        pick("key", "key2"): key_pair("k", pick(0, 1)),
    }
    servers = pick("a", "ab", "ab", "b")
    for name in servers:
        text = pick("1", "2", attr("a", "first_address") if name == "b" and "a" in servers else "3")
        resources[name] = server(
            name,
            user_data=text,
            flavor=pick("m1.tiny", "m1.small"),
            security_groups=pick([], [ref("wall")]),
            networks=pick([], [{"network": "lan", "fixed_ip": f"10.0.0.{ord(name)}"}]),
        )
    if pick(True, True, False):
        policy = {"deletion_policy": pick("Delete", "Retain", "Snapshot")}
        resources["data"] = volume("data", availability_zone=pick("x", "x", "y"), keys=policy)
        resources[pick("mount", "mount2")] = attachment("data", pick(*servers))
    if count := pick(0, 1, 2):
        members = {"count": count, "resource_def": server("member", user_data=pick("1", "2"))}
        resources["fleet"] = resource("OS::Heat::ResourceGroup", members)
    return hot(resources)


faults = st.lists(
    st.fixed_dictionaries(
        {
            "call": st.sampled_from(["create", "create", "update", "delete", "find", "read"]),
            "kind": st.sampled_from(
                ["*", "server", "volume", "attachment", "key_pair", "snapshot"]
            ),
            "effect": st.sampled_from(["refuse", "throttle", "lose_answer", "break"]),
            "times": st.sampled_from([1, 2, 9]),
        }
    ),
    max_size=2,
)
mishaps = st.tuples(
    st.sampled_from(["none", "crash", "late", "cancel", "delete"]), st.integers(0, 40)
)


class Stacks(RuleBasedStateMachine):
    def __init__(self, saboteur):
        super().__init__()
        self.yard, self.saboteur = Yard(f"run{next(numbers)}"), saboteur

    @property
    def stack(self):
        return self.yard.network.stacks.live().first()

    def carry_out(self, request, faults, mishap, **options):
        yard, (what, moment) = self.yard, mishap
        yard.simulate(faults=[fault | {"message": f"fault {next(numbers)}"} for fault in faults])
        job = yard.submit(request, allow_data_loss=True, **options)
        hooks = {
            "cancel": lambda: control.nudge(Job.objects.filter(id=job.id), cancel_requested=True),
            "delete": self.delete_meanwhile,
        }
        if what != "none":
            self.saboteur.turn(job, moment, what, hooks.get(what))
        for each in (job, *yard.network.jobs.active()):
            assert "Unexpected" not in yard.finish(each).error
        yard.simulate()
        self.saboteur.tidy(yard)
        return job

    def delete_meanwhile(self):
        if self.stack and self.stack.status != "DELETE_IN_PROGRESS":
            self.yard.submit(actions.request_delete(self.stack), allow_data_loss=True)

    @rule(template=templates(), faults=faults, mishap=mishaps, rollback=st.booleans())
    def deploy(self, template, faults, mishap, rollback):
        self.carry_out(self.yard.request(template), faults, mishap, rollback_on_failure=rollback)

    @rule(template=templates())
    def a_deploy_without_faults_succeeds_from_any_state(self, template):
        job = self.carry_out(self.yard.request(template), [], ("none", 0))
        assert job.error == ""
        assert self.yard.actions(template) == {}
        assert {asset.state for asset in self.yard.assets() if asset.owner} == {"ready"}

    @rule(
        way=st.sampled_from(
            [actions.request_retry, actions.request_rollback, actions.request_delete]
        ),
        faults=faults,
        mishap=mishaps,
    )
    def recover(self, way, faults, mishap):
        try:
            request = self.stack and way(self.stack)
        except Refused:
            return
        if request:
            self.carry_out(request, faults, mishap)

    @rule(template=templates(), faults=faults)
    def a_rollback_keeps_every_server_that_is_still_there(self, template, faults):
        if not self.stack or self.stack.failed:
            return
        before, good = set(self.yard.things("server")), self.stack.good_revision
        self.carry_out(self.yard.request(template), faults, ("none", 0))
        still_there = before & set(self.yard.things("server"))
        if still_there == before and self.stack.failed and self.stack.good_revision == good:
            self.carry_out(actions.request_rollback(self.stack), [], ("none", 0))
            assert before <= set(self.yard.things("server"))

    @invariant()
    def every_thing_is_on_record_and_nothing_is_stuck(self):
        assets, cloud = self.yard.assets(), self.yard.provider.connect().cloud
        ids, markers = {a.outside_id for a in assets}, {a.marker for a in assets}
        assert [t for t in cloud.things if t.id not in ids and t.marker not in markers] == []
        assert not (self.stack and self.stack.in_progress)
        if self.stack and not self.stack.failed:
            things = self.yard.things()
            own = {a.outside_id: a.wanted for a in assets if a.owner}
            assert own == {key: things.get(key) for key in own}

    def teardown(self):
        if self.stack:
            assert self.yard.delete().error == ""
        assert sorted(self.yard.things()) == sorted(a.outside_id for a in self.yard.assets())
        assert {asset.kind for asset in self.yard.assets()} <= {"volume", "snapshot"}


@pytest.mark.parametrize("examples", [8, pytest.param(80, marks=pytest.mark.longest)])
def test_records_equal_things(yard, monkeypatch, examples):
    monkeypatch.setattr(run_module, "LOOK_EVERY", 0.002)
    saboteur = Saboteur(monkeypatch)
    run_state_machine_as_test(
        lambda: Stacks(saboteur), settings=settings(max_examples=examples, stateful_step_count=8)
    )
