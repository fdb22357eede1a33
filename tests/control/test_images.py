import itertools

import pytest

from nodes.control import actions
from nodes.names import Names
from project.errors import Refused
from tests.control.acting import servers, succeed
from tests.fixtures.crashing import Saboteur
from tests.fixtures.yard import Yard


def offered(yard):
    return set(Names.of(yard.provider).offers["image"]) - {"debian"}


def test_an_image_is_offered_in_its_network_alone_until_it_is_removed(yard):
    yard.deploy(servers("web"))
    yard.simulate(least_delay=0.05)
    succeed(yard, actions.make_image(yard.access, ["web"], "golden"))
    (image_id,) = yard.things("image")
    assert offered(yard) == {"golden"}
    other = Yard("other")
    assert offered(other) == set()
    with pytest.raises(Refused, match="no image called"):
        actions.remove_image(other.access, yard.provider, "golden")

    yard.deploy(servers("copy", image="golden"), name="second")
    assert image_id in [spec["image"] for spec in yard.things("server").values()]
    for name, words in [("golden", "already has"), ("debian", "already has"), ("a b", "letters")]:
        with pytest.raises(Refused, match=words):
            actions.make_image(yard.access, ["web"], name)
    succeed(yard, actions.remove_image(yard.access, yard.provider, "golden"))
    assert (offered(yard), yard.things("image"), list(actions.images(yard.access))) == (
        set(),
        {},
        [],
    )


def test_each_of_several_nodes_gives_its_name_to_its_image(yard):
    yard.deploy(servers("web", "db 1"))
    succeed(yard, actions.make_image(yard.access, ["all"], "may"))
    assert offered(yard) == {"web-may", "db-1-may"}


@pytest.mark.parametrize("effect", ["refuse", "break", "lose_answer"])
def test_a_fault_leaves_one_image_or_none(yard, effect):
    yard.deploy(servers("web"))
    yard.simulate(faults=[{"kind": "image", "effect": effect, "times": 1}])
    job = yard.finish(actions.make_image(yard.access, ["web"], "golden"))
    count = int(effect == "lose_answer")
    assert job.status == ("succeeded" if count else "failed")
    assert (
        len(yard.things("image")) == len(offered(yard)) == len(actions.images(yard.access)) == count
    )


def test_no_crash_makes_two_images(yard, monkeypatch):
    yard.deploy(servers("web"))
    saboteur = Saboteur(monkeypatch)
    for moment in itertools.count(1):
        job = actions.make_image(yard.access, ["web"], f"golden-{moment}")
        struck = saboteur.turn(job, moment)
        succeed(yard, job)
        assert len(yard.things("image")) == len(offered(yard)) == moment
        if not struck:
            break
    assert moment > 4
