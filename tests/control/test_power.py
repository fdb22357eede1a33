import itertools

import pytest

from nodes.batches.actions import submit
from nodes.batches.commands import Command
from nodes.control import actions, errands, rebooting
from nodes.drivers.simulator.cloud import Cloud
from nodes.machines.models import Lease
from nodes.models import Asset, Node
from project.errors import Conflict, Refused
from project.jobs import control
from stacks import actions as stacks
from tests.control.acting import act, destroy, servers, statuses, succeed
from tests.fixtures import machines
from tests.fixtures.crashing import Saboteur


@pytest.fixture
def sent(monkeypatch):
    """The requests that took effect."""
    requests, power = [], Cloud.power
    monkeypatch.setattr(Cloud, "power", lambda *given: (requests.append(given[2]), power(*given)))
    return requests


def test_a_stacks_nodes_stop_and_start_without_drifting(yard):
    yard.deploy(servers("web", "db"))
    yard.simulate(least_delay=0.05)
    assert act(yard, "stop", "web").status == "succeeded"
    assert statuses(yard) == {"web": "stopped", "db": "running"}
    assert succeed(yard, stacks.check_drift(yard.access, yard.stack())).result["drift"] == []
    yard.deploy(servers("web", "db", metadata={"a": "b"}))
    results = act(yard, "reboot", "all").results.values_list("name", "status")
    assert dict(results) == {"web": "skipped", "db": "succeeded"}
    assert act(yard, "start", "all").status == "succeeded"
    assert set(statuses(yard).values()) == {"running"}


def test_nothing_is_done_while_the_stack_has_a_job(yard, sent):
    yard.deploy(servers("web"))
    waiting = submit(yard.access, errands.Stop(), ["web"])
    yard.submit(yard.request(servers("web", "db")))
    with pytest.raises(Conflict, match="web is busy"):
        act(yard, "stop", "web")
    assert "web is busy" in yard.finish(waiting).error
    assert sent == []


def test_what_was_written_meanwhile_is_kept(yard, monkeypatch):
    yard.deploy(servers("web"))
    power = Cloud.power

    def meanwhile(*given):
        Asset.objects.update(label="renamed")
        yard.network.nodes.update(flavor="larger")
        power(*given)

    monkeypatch.setattr(Cloud, "power", meanwhile)
    act(yard, "stop", "web")
    node = yard.network.nodes.get()
    assert (node.status, node.flavor, node.asset.label) == ("stopped", "larger", "renamed")


def test_a_cancel_still_stores_what_came_of_the_request(yard, monkeypatch):
    yard.deploy(servers("web"))
    yard.simulate(least_delay=0.6)
    job, power = submit(yard.access, errands.Stop(), ["web"]), Cloud.power
    monkeypatch.setattr(Cloud, "power", lambda *a: (power(*a), control.cancel(yard.access, job)))
    yard.finish(job)
    assert statuses(yard) == {"web": "stopped"}


def test_a_node_that_has_gone_is_told_and_shown_as_missing(yard):
    yard.deploy(servers("web"))
    yard.provider.connect().cloud.things.delete()
    assert act(yard, "stop", "web").error == "web: The provider no longer has it."
    assert statuses(yard) == {"web": "missing"}


@pytest.mark.parametrize(("action", "status"), [("stop", "succeeded"), ("reboot", "failed")])
def test_after_a_lost_answer_only_a_reboot_is_not_repeated(yard, sent, action, status):
    yard.deploy(servers("web"))
    yard.simulate(faults=[{"call": action, "effect": "lose_answer", "times": 1}])
    assert act(yard, action, "web").status == status
    assert len(sent) == (1 if action == "reboot" else 2)


def test_no_crash_sends_a_reboot_twice_or_claims_one_that_was_not_sent(yard, sent, monkeypatch):
    yard.deploy(servers("web"))
    saboteur = Saboteur(monkeypatch)
    for moment in itertools.count(1):
        sent.clear()
        job = submit(yard.access, errands.Reboot(), ["web"])
        struck = saboteur.turn(job, moment)
        if yard.finish(job).status == "succeeded":
            assert sent == ["reboot"]
        else:
            assert len(sent) <= 1
            assert rebooting.UNSURE in job.error
        if not struck:
            break
    assert moment > 4


def test_an_existing_machine_is_rebooted_over_ssh_and_only_forgotten(yard, sshd, monkeypatch):
    (node,) = machines.add(yard, sshd.hosts(["old"]))
    # The lab's hosts are this machine, so a file stands for the boot.
    boots = f"/tmp/boots-{node.id}"
    monkeypatch.setattr(rebooting, "STAMP", f"echo boots; cat {boots} | wc -l")
    monkeypatch.setattr(rebooting, "REBOOT", f"(sleep 0.3; echo >>{boots}) >/dev/null 2>&1 &")
    job = act(yard, "reboot", "old")
    assert job.status == "succeeded", job.error
    count = succeed(
        yard, submit(yard.access, Command(command=f"wc -l <{boots}; sudo rm {boots}"), ["old"])
    )
    assert count.results.get().stdout == "1\n"

    for action in ("start", "stop"):
        with pytest.raises(Refused, match="cannot start or stop"):
            act(yard, action, "old")
    with pytest.raises(Refused, match="cannot make an image"):
        actions.make_image(yard.access, ["old"])

    lease = Lease.objects.create(id="lease", machine=node.asset.login.machine)
    with pytest.raises(Refused, match="is leased"):
        destroy(yard, "old")
    yard.network.nodes.update(image="(this machine)")
    with pytest.raises(Refused, match="never rebooted"):
        errands.Reboot().check(Node(provider=node.provider, asset=Asset(outside_id=lease.id)))
    lease.delete()
    with pytest.raises(Refused, match="never rebooted"):
        submit(yard.access, errands.Reboot(), ["old"])
    assert "not touched" in succeed(yard, destroy(yard, "old")).results.get().stdout
    assert statuses(yard) == {}
