import pytest

from nodes.drivers.contract import Offer
from nodes.drivers.kinds import Size
from nodes.drivers.simulator.driver import Simulator
from nodes.names import Names
from tests.fixtures.templates import cfn, instance, key_pair, resource, server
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


def test_a_server_may_name_the_stacks_own_network_and_key_with_no_reference(cloud):
    web = server("web", key_name="own", networks=[{"network": "private"}])
    subnet = resource("OS::Neutron::Subnet", {"network": "private", "cidr": "10.1.0.0/24"})
    net = resource("OS::Neutron::Net", {"name": "private"})
    cloud.deploy(hot({"web": web, "subnet": subnet, "net": net, "key": key_pair("own")}))
    (spec,) = cloud.things("server").values()
    assert (spec["key_name"], spec["interfaces"][0]["network"]) == ("own", cloud.ids()["net"])


def test_a_dynamic_reference_to_a_public_image_is_its_path(yard):
    web = instance("web")
    web["Properties"]["ImageId"] = "{{resolve:ssm:/aws/service/debian/release/12/latest/amd64}}"
    yard.deploy(cfn(Web=web))
    assert [s["image"] for s in yard.things().values()] == [
        "/aws/service/debian/release/12/latest/amd64"
    ]
