import pytest

from nodes.drivers.contract import Offer
from nodes.drivers.kinds import Size
from nodes.drivers.simulator.driver import Simulator
from nodes.names import Names
from tests.fixtures.templates import server
from tests.fixtures.yard import hot

OFFERS = {
    "image": [Offer("debian", id="i-1"), Offer("twin", id="i-2"), Offer("twin", id="i-3")],
    "flavor": [
        Offer("big", size=Size(ram=8192, vcpus=4, disk=80)),
        Offer("fit", size=Size(ram=2048, vcpus=2, disk=0)),
        Offer("cramped", size=Size(ram=2048, vcpus=1, disk=10)),
    ],
    "network": [Offer("lan", id="n-1")],
    "external": [Offer("ext-net", id="n-2")],
}


@pytest.fixture
def cloud(yard, monkeypatch):
    """The simulator, with the listings and the strictness of a cloud."""
    monkeypatch.setattr(Simulator, "accepts_any_name", False)
    monkeypatch.setattr(Simulator, "has_flavors", True)
    monkeypatch.setattr(Simulator, "offers", lambda _: OFFERS)
    return yard


def test_a_driver_gets_ids_and_the_smallest_flavor_that_fits(cloud):
    template = hot({"web": server("web", flavor="m1.small", networks=[{"network": "lan"}])})
    assert [(s["asked"], s["used"]) for s in cloud.plan(template)["substitutions"]] == [
        ("m1.small", "fit")
    ]
    cloud.deploy(template)
    (spec,) = cloud.things().values()
    assert (spec["image"], spec["flavor"], spec["interfaces"][0]["network"]) == (
        "i-1",
        "fit",
        "n-1",
    )
    assert cloud.stack().nodes.get().image == "debian"


def test_a_name_that_two_things_have_needs_an_id(cloud):
    assert (
        'several images called "twin"'
        in cloud.attempt(hot({"web": server("web", image="twin")})).error
    )
    cloud.deploy(hot({"web": server("web", image="i-3")}))


def test_any_external_network_means_the_only_one(cloud):
    cloud.plan(hot())
    cloud.provider.refresh_from_db()
    assert Names.of(cloud.provider).find("external", "public").id == "n-2"


def test_a_name_that_is_looked_up_keeps_its_meaning_for_its_server(cloud, monkeypatch):
    latest = iter(["ami-1", "ami-2"])
    monkeypatch.setattr(Simulator, "look_up", lambda *_: next(latest))
    first = {"a": server("a", image="/latest")}
    cloud.deploy(hot(first))
    cloud.deploy(hot(first | {"b": server("b", image="/latest")}))
    assert {spec["name"]: spec["image"] for spec in cloud.things().values()} == {
        "a": "ami-1",
        "b": "ami-2",
    }
