import uuid

import pytest

from nodes.drivers.aws import ec2
from nodes.drivers.kinds import Server
from nodes.drivers.simulator.driver import Simulator
from nodes.groups.layers import own_groups
from nodes.provisioning.actions import add_node
from nodes.provisioning.making import Recipe
from nodes.provisioning.models import ADD, Made
from project.errors import Conflict, Refused
from project.jobs.control import submit
from project.networks.models import Role
from tests.aws.conftest import cloud, moto, no_metadata_and_no_pauses
from tests.pages.visitor import Visitor
from tests.states.declaring import made_elsewhere

__all__ = ["cloud", "moto", "no_metadata_and_no_pauses"]


def add(yard, name="web", **recipe):
    return add_node(yard.access, yard.provider, Recipe(name=name, **recipe))


def test_a_machine_made_elsewhere_gets_no_namesake(yard):
    made_elsewhere(yard.provider, Server(name="web", image="debian", flavor="m1.small"))
    assert "made elsewhere" in yard.finish(add(yard)).error
    assert len(yard.things("server")) == 1


def test_a_node_is_made_in_its_groups(yard):
    job = yard.finish(add(yard, groups=["web", "eu"]))
    assert job.status == "succeeded", job.error
    (node,) = yard.network.nodes.all()
    assert (node.status, node.is_its_own, node.boot.status) == ("running", True, "succeeded")
    assert own_groups([node])[node.id] == ["server", "web", "eu"]
    assert job.results.get().status == "skipped"


def test_two_adds_of_one_name_make_one_node(yard):
    job = add(yard)
    with pytest.raises(Conflict):
        add(yard)
    rival = submit(yard.network, ADD, "Rival", job.payload | {"node": str(uuid.uuid4())})
    yard.finish(job)
    assert "already has a node" in yard.finish(rival).error
    yard.network.nodes.update(name="unseen")  # As if the rival had looked a moment too early.
    rival = submit(yard.network, ADD, "Rival", rival.payload)
    assert "already has a node" in yard.finish(rival).error
    assert len(yard.things("server")) == len(yard.assets()) == 1


def test_a_repeat_goes_on_with_the_same_node(yard):
    job = yard.finish(add(yard))
    yard.provider.assets.update(state="creating", outside_id="")  # The answer was lost.
    assert yard.finish(submit(yard.network, ADD, "Again", job.payload)).status == "succeeded"
    assert list(yard.things("server")) == [yard.provider.assets.get().outside_id]


@pytest.mark.parametrize(
    "recipe",
    [{"name": "a b"}, {"name": "all"}, {"region": "mars"}, {"user": "a;b"}, {"groups": ["all"]}],
)
def test_a_wrong_recipe_starts_no_job(yard, recipe):
    with pytest.raises(Refused):
        add(yard, **recipe)
    assert not yard.network.jobs.exists()


def test_unknown_names_make_nothing(yard, monkeypatch):
    monkeypatch.setattr(Simulator, "accepts_any_name", False)
    job = yard.finish(add(yard, flavor="m1.smal", image="plan9"))
    assert 'no flavor "m1.smal". Did you mean "m1.small"?' in job.error
    assert 'no image "plan9"' in job.error
    assert not (yard.things() or yard.assets() or Made.objects.exists())


@pytest.mark.slow
def test_a_node_is_added_on_aws(yard, cloud):
    image = cloud.every("describe_images", "Images", Owners=["amazon"])[0]["ImageId"]
    recipe = Recipe(name="web", image=image, groups=["web"], user_data="#!/bin/sh\ntrue")
    job = yard.finish(add_node(yard.access, yard.provider, recipe, provision=False))
    assert job.status == "succeeded", job.error
    (made,) = cloud.where(ec2.INSTANCE, {})
    node = yard.network.nodes.get()
    assert (node.status, node.address) == ("running", made["PrivateIpAddress"])
    assert (made["ImageId"], own_groups([node])[node.id]) == (image, ["server", "web"])


def test_the_form_offers_a_name_that_a_template_would_take_for_a_method(yard):
    yard.network.key_pairs.create(name="items", public_key="ssh-ed25519 AAAA")
    client = Visitor(yard, "operator", Role.OPERATOR).client
    page = client.get("/n/test/nodes/~new/?provider=simulator").content.decode()
    assert '<option value="items">' in page and '<option value="default">' in page
