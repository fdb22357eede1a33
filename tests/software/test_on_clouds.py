"""Deployments where the only way in is port 22."""

import pytest

from nodes.software.task import Outcome
from tests.fixtures.templates import attr, outputs, ref, resource
from tests.fixtures.yard import hot
from tests.reach.clouds import ContainerCloud, SimulatedCloud, configure, use
from tests.reach.templates import firewall, node, ssh_from
from tests.software.pieces import software

SLOW_START = "#!/bin/sh\nsleep 2; echo booted >/srv/booted"


def template(*rules):
    resources = {"firewall": firewall(*rules), "web": node(SLOW_START)}
    resources |= software(
        "app", "cat /srv/booted; echo $deploy_action", actions=["CREATE", "DELETE"]
    )
    return hot(resources, outputs=outputs(said=attr("app", "deploy_stdout")))


def test_the_plan_says_that_there_is_no_way_in(yard, monkeypatch):
    use(yard, monkeypatch, SimulatedCloud, ssh_source="203.0.113.7", private_route=True)
    (finding,) = yard.plan(template())["diagnostics"]
    assert finding["severity"] == "unsupported"
    assert finding["message"].startswith('"app" runs over SSH. No security group of "web" admits')
    assert yard.plan(template(ssh_from("203.0.113.7/32")))["diagnostics"] == []


def test_a_farewell_comes_before_the_address_moves_to_a_new_server(yard, monkeypatch):
    def reached_by_address(user_data):
        door = {"floating_ip": ref("address"), "server_id": ref("web")}
        resources = template(ssh_from("203.0.113.7/32"))["resources"] | {
            "web": node(user_data),
            "address": resource("OS::Nova::FloatingIP", {}),
            "door": resource("OS::Nova::FloatingIPAssociation", door),
        }
        return hot(resources)

    async def note(errand, server, task, *_):
        (door,) = yard.things("association").values()
        ran.append((task.inputs["deploy_action"], door["server"] == server.outside_id))
        return Outcome(0, "", "", {})

    ran = []
    use(yard, monkeypatch, SimulatedCloud, ssh_source="203.0.113.7")
    monkeypatch.setattr("stacks.software.Errand.perform", note)
    monkeypatch.setattr("stacks.software.was_reached", lambda _: True)
    yard.deploy(reached_by_address("#1"))
    yard.deploy(reached_by_address("#2"))
    assert ran == [("CREATE", True), ("DELETE", True), ("CREATE", True)]


@pytest.mark.slow
def test_a_run_waits_for_cloud_init(yard, engine, engine_home, settings, monkeypatch):
    settings.HOME = engine_home
    use(yard, monkeypatch, ContainerCloud, private_route=True)
    configure(yard, ssh_source=str(yard.provider.connect().reach.gateway))
    said = yard.deploy(template(ssh_from(yard.provider.settings["ssh_source"])))["said"]
    assert said == "booted\nCREATE\n"
    assert "app booted\nDELETE" in yard.events(yard.delete())
