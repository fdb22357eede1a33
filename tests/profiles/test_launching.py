import json
from itertools import count

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from nodes.drivers.kinds import Server
from nodes.groups.layers import own_groups
from nodes.profiles import actions
from nodes.profiles.launching import launch
from project.errors import Refused
from project.networks import tokens
from tests.fixtures.crashing import Saboteur
from tests.states.declaring import made_elsewhere


def names(yard):
    return sorted(yard.network.nodes.values_list("name", flat=True))


def test_launches_take_free_names_and_the_profiles_values(yard, imported):
    call_command("node", "add", "web-2", "--profile", "web", "--network", "test")
    for job in [launch(yard.access, "web", 2), launch(yard.access, "web", 2)]:
        assert yard.finish(job).status == "succeeded", job.error
        assert job.results.count() == 2
    assert names(yard) == [f"web-{n}" for n in range(1, 6)]
    assert all(each == ["server", "web"] for each in own_groups(yard.network.nodes.all()).values())
    assert [each["tags"]["tier"] for each in yard.things("server").values()] == ["front"] * 5


def test_one_that_fails_holds_no_other_back(yard, imported, capsys):
    yard.simulate(faults=[{"kind": "server", "name": "web-2", "message": "No room."}])
    with pytest.raises(SystemExit):
        call_command("profile", "launch", "web", "--count", "3", "--network", "test", "--json")
    report = json.loads(capsys.readouterr().out)
    assert report["error"].startswith("web-2: ")
    assert "No room." in report["error"]
    assert sorted(each["name"] for each in report["nodes"]) == ["web-1", "web-3"]
    assert yard.network.jobs.get(kind="launch-nodes").results.count() == 2


@pytest.mark.slow
def test_a_crash_at_any_moment_leaves_just_the_nodes_asked_for(yard, imported, monkeypatch):
    saboteur = Saboteur(monkeypatch)
    for moment in count():
        job = launch(yard.access, "web", 2)
        struck = saboteur.turn(job, moment)
        assert yard.finish(job).status == "succeeded", job.error
        assert len(yard.things("server")) == len(set(names(yard))) == 2 * (moment + 1)
        if not struck:
            break
    assert moment > 8


@pytest.mark.parametrize("wrong", [{"count": 0}, {"count": 101}, {"prefix": "a b"}])
def test_a_wrong_launch_starts_no_job(yard, wrong):
    actions.save(yard.access, "web", "", {})
    with pytest.raises(Refused):
        launch(yard.access, "web", **wrong)
    assert not yard.network.jobs.exists()


def test_the_api_imports_changes_and_launches(yard, client):
    user = User.objects.create(username="root", is_superuser=True)
    headers = {"Authorization": f"Bearer {tokens.create(user)}"}

    def call(method, path, **body):
        url = f"/api/v1/networks/test/{path}"
        return getattr(client, method)(url, body, "application/json", headers=headers).json()

    assert call("post", "profiles", text="base: {size: m1.tiny}")["changes"]
    options = {"userdata": "echo correct-horse", "tags": {"token": "battery-staple"}}
    assert call("put", "profiles/db", extends="base", options=options)["resolved"]["flavor"]
    assert [each["name"] for each in call("post", "profiles/db/launches")["nodes"]] == ["db-1"]
    assert "node" in call("post", "provisioning/nodes", name="one", profile="db", zone="b")
    jobs = [yard.finish(job) for job in yard.network.jobs.all()]
    assert [each["flavor"] for each in yard.things("server").values()] == ["m1.tiny"] * 2
    client.force_login(user)
    for each in [*jobs, *yard.network.nodes.all(), *yard.network.profiles.all()]:
        page = client.get(each.get_absolute_url(), follow=True).text
        assert "correct-horse" not in page
        assert "battery-staple" not in page


def test_no_machine_made_elsewhere_gets_a_namesake(yard, imported):
    made_elsewhere(yard.provider, Server(name="web-1", image="debian", flavor="m1.small"))
    assert (
        "web-1: A machine that was made elsewhere"
        in yard.finish(launch(yard.access, "web", 2)).error
    )
    assert yard.finish(launch(yard.access, "web")).status == "succeeded"
    assert names(yard) == ["web-2", "web-3"]
    assert len(yard.things("server")) == 3


def test_subnets_and_the_instance_profile_reach_the_provider(yard):
    actions.save(yard.access, "db", "", {"subnetid": "a", "iam_profile": "b", "public": False})
    yard.finish(launch(yard.access, "db"))
    (made,) = yard.things("server").values()
    assert (made["interfaces"][0]["subnet"], made["instance_profile"]) == ("a", "b")
    assert not yard.network.nodes.get().public_address
