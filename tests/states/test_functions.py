"""Each of the seven functions, on the simulator."""

from dataclasses import replace
from typing import NamedTuple

import pytest

from nodes.drivers.kinds import Attachment, Server, Volume
from nodes.drivers.simulator.driver import Simulator
from nodes.states.state import State
from project.networks.models import Role
from tests.fixtures import machines
from tests.fixtures.yard import hot
from tests.states.declaring import (
    apply,
    attached,
    failure,
    made_elsewhere,
    move_a_volume,
    node,
    run,
    state,
    volume,
)


class Case(NamedTuple):
    before: list[State]
    state: State
    call: str
    kind: str
    audited: str


BOTH = [node(), volume()]
CASES = [
    Case([], node(size="m1.medium"), "create", "server", "node.add"),
    Case([], state("profile", "web", profile="small"), "create", "server", "node.add"),
    Case([node()], state("absent", "web"), "delete", "server", "node.destroy"),
    Case([], volume(), "create", "volume", "volume.create"),
    Case([volume()], state("volume_absent", "data"), "delete", "volume", "volume.delete"),
    Case(BOTH, attached(), "create", "attachment", "volume.attach"),
    Case(
        [*BOTH, attached()],
        state("volume_detached", "data"),
        "delete",
        "attachment",
        "volume.detach",
    ),
]


@pytest.fixture(params=CASES, ids=lambda case: case.state.function)
def case(request, yard):
    yard.network.profiles.create(name="small", options={"provider": "simulator"})
    apply(yard, *request.param.before)
    return request.param


def everything(yard):
    return yard.things(), {asset.id: asset.state for asset in yard.assets()}


def test_it_is_previewed_then_done_once_and_audited(yard, case):
    before = everything(yard)
    (preview,) = run(yard, case.state, test=True)
    assert (preview["result"], everything(yard)) == (None, before)
    (done,) = run(yard, case.state)
    assert (done["result"], done["changes"]) == (True, preview["changes"])
    assert done["changes"][case.state.name].keys() == {"old", "new"}
    assert done["comment"] == preview["comment"].replace("would be", "was")
    assert len(yard.things(case.kind)) == (case.call == "create")
    after = everything(yard)
    for test in (True, False):
        (again,) = run(yard, case.state, test=test)
        assert (again["result"], again["changes"], everything(yard)) == (True, {}, after)
    assert yard.network.audit_records.filter(action=case.audited).count() == 1


def test_a_guard_skips_it(yard, case):
    before = everything(yard)
    for guard, value in (("onlyif", False), ("unless", True)):
        (outcome,) = run(yard, case.state.model_copy(update={guard: value}))
        assert (outcome["result"], outcome["changes"], everything(yard)) == (True, {}, before)
        assert guard in outcome["comment"]
    assert apply(yard, case.state.model_copy(update={"onlyif": True, "unless": False})) == [True]


def test_a_refusal_fails_it_and_leaves_room_for_another_try(yard, case):
    before = everything(yard)
    yard.simulate(faults=[{"call": case.call, "kind": case.kind, "message": "Not today."}])
    assert "Not today." in failure(yard, case.state)
    assert everything(yard) == before
    assert not yard.network.audit_records.filter(action=case.audited).exists()
    yard.simulate()
    assert apply(yard, case.state) == [True]


def test_a_provider_that_cannot_be_asked_fails_it(yard, case):
    yard.simulate(faults=[{"call": "read"}])
    assert "simulator could not be asked" in failure(yard, case.state, test=True)


def test_a_volume_moves_between_two_nodes(yard):
    move_a_volume(yard)
    assert yard.things() == {}


def test_what_was_made_elsewhere_counts(yard):
    other = yard.network.providers.create(name="other", driver="simulator")
    ends = {
        "server": made_elsewhere(other, Server(name="web", image="debian", flavor="m1.small")),
        "volume": made_elsewhere(other, Volume(name="data", size=5)),
    }
    made_elsewhere(other, Attachment(**ends))
    assert apply(yard, node(), volume(provider=None), attached()) == [False] * 3
    other.settings = {"faults": [{"call": "delete", "times": 1}]}
    other.save()
    failure(yard, state("absent", "web"))
    assert not other.assets.exists()
    detach = state("volume_detached", "data", server_name="web")
    assert apply(yard, detach, state("volume_absent", "data"), state("absent", "web")) == [True] * 3
    assert not (other.connect().cloud.things.exists() or other.assets.exists())


def test_what_was_removed_elsewhere_is_made_again(yard):
    apply(yard, *BOTH, attached())
    yard.provider.connect().cloud.things.delete()
    assert apply(yard, *BOTH, attached()) == [True] * 3
    assert {asset.outside_id for asset in yard.assets()} == set(yard.things())


def test_an_existing_node_is_never_altered(yard):
    apply(yard, node())
    assert apply(yard, node(size="m1.large")) == [False]
    assert yard.network.nodes.get().flavor == "m1.small"


def test_a_name_on_two_providers_needs_one_named(yard):
    apply(yard, node())
    other = yard.network.providers.create(name="other", driver="simulator")
    made_elsewhere(other, Server(name="web", image="debian", flavor="m1.small"))
    assert "other and simulator" in failure(yard, state("absent", "web"))
    assert apply(yard, state("absent", "web", provider="other")) == [True]
    assert len(yard.things("server")) == 1


def test_a_stacks_things_count_and_are_never_taken(yard):
    server = {"name": "web", "image": "debian", "flavor": "m1.small"}
    ends = {"instance_uuid": {"get_resource": "a"}, "volume_id": {"get_resource": "b"}}
    resources = {
        "a": {"type": "OS::Nova::Server", "properties": server},
        "b": {"type": "OS::Cinder::Volume", "properties": {"size": 1, "name": "data"}},
        "c": {"type": "OS::Cinder::VolumeAttachment", "properties": ends},
    }
    yard.deploy(hot(resources))
    assert apply(yard, *BOTH, attached(), volume("own")) == [False, False, False, True]
    before = everything(yard)
    takers = [state(each, "data") for each in ("volume_absent", "volume_detached")]
    for taker in (state("absent", "web"), attached(name="own"), *takers):
        assert "belongs to a stack" in failure(yard, taker)
    assert everything(yard) == before


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (node("a b"), "A node's name"),
        (node(provider="simulater"), 'Did you mean "simulator"'),
        (node(size="m1.smal"), 'no flavor "m1.smal"'),
        (state("profile", "web", profile="none"), 'no profile "none"'),
        (volume("a/b"), "A volume's name"),
        (state("volume_present", "new"), "give its size"),
        (attached(name="new"), "The volume new does not exist"),
        (attached("nobody"), "The node nobody does not exist"),
    ],
)
def test_a_test_foresees_a_failure(yard, monkeypatch, wrong, words):
    apply(yard, volume())
    monkeypatch.setattr(Simulator, "accepts_any_name", False)
    assert words in failure(yard, wrong, test=True)


def test_a_failed_node_is_not_present(yard):
    yard.simulate(faults=[{"effect": "break", "kind": "server", "times": 1}])
    failure(yard, node())
    assert "has failed" in failure(yard, node())
    assert apply(yard, state("absent", "web"), node()) == [True, True]


def test_only_an_admin_forgets_an_existing_machine(yard, sshd):
    machines.add(yard, [sshd.host("web")])
    admin, yard.access = yard.access, replace(yard.access, role=Role.OPERATOR)
    assert apply(yard, node()) == [False]
    assert "needs the role admin" in failure(yard, state("absent", "web"))
    yard.access = admin
    assert apply(yard, state("absent", "web")) == [True]
    assert not yard.network.nodes.exists()


def test_no_secret_is_told(yard):
    yard.simulate(faults=[{"kind": "volume", "message": "Bad hunter22."}])
    states = node(image="hunter22", userdata="#!/bin/sh\necho hunter22"), volume(key="hunter22")
    outcomes = run(yard, *states, secrets=["hunter22"])
    job = yard.network.jobs.get()
    told = outcomes, yard.events(job), job.error, list(job.steps.values())
    assert "hunter22" not in repr(told)
    assert yard.network.nodes.get().asset.secrets == ["hunter22"]
