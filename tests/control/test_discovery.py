import itertools

import pytest

from nodes.actions import retained
from nodes.control import actions, discovery
from nodes.drivers.kinds import Attachment, Volume
from nodes.models import Asset
from project.errors import Refused
from tests.control.acting import act, destroy, outsiders, servers, statuses, succeed, taken_in
from tests.drivers.yard import marker
from tests.fixtures.crashing import Saboteur


def found(yard):
    succeed(yard, actions.discover(yard.access, yard.provider))
    return [each.name for each in discovery.free(yard.provider)]


def test_machines_are_taken_in_and_forgotten_untouched(yard):
    yard.deploy(servers("ours", "half-made"))
    Asset.objects.filter(label="half-made").update(outside_id="")
    ids = outsiders(yard, "legacy", "twin", "twin")
    assert found(yard) == ["legacy", "twin", "twin"]
    before = yard.things()
    for words, why in [
        (["legacy", "twin"], "Give an id"),
        (["ours"], "no machine"),
        ([], "Choose"),
    ]:
        with pytest.raises(Refused, match=why):
            actions.take_in(yard.access, yard.provider, words)
    (node,) = actions.take_in(yard.access, yard.provider, ["legacy", ids[0]])
    assert (node.status, node.image, node.flavor, node.is_its_own) == (
        "running",
        "arch",
        "big",
        True,
    )
    assert node.address
    assert found(yard) == ["twin", "twin"]
    assert act(yard, "stop", "legacy").status == "succeeded"

    with pytest.raises(Refused, match="belongs to a stack"):
        actions.forget(yard.access, ["legacy", "ours"])
    actions.forget(yard.access, ["legacy"])
    assert "legacy" not in statuses(yard)
    assert found(yard) == ["legacy", "twin", "twin"]
    assert yard.things() == before


def record(yard, spec, owner):
    thing = yard.provider.connect().handlers[spec.kind].create(spec, marker())
    asset = Asset(provider=yard.provider, owner=owner, outside_id=thing.id, state="ready")
    asset.want(spec)
    asset.save()
    return asset


def test_destroying_needs_the_name_and_spares_stacks_and_volumes(yard):
    yard.deploy(servers("ours"))
    (node,) = taken_in(yard, "legacy")
    volume = record(yard, Volume(name="data", size=1), node.owner)
    link = record(yard, Attachment(volume=volume.outside_id, server=node.asset.outside_id), "other")
    for references, why in [(["ours"], "only through it"), (["legacy"], "uses legacy")]:
        with pytest.raises(Refused, match=why):
            destroy(yard, *references)
    Asset.objects.filter(id=link.id).update(owner="")
    with pytest.raises(Refused, match='Confirm with "legacy"'):
        actions.destroy(yard.access, actions.removals(yard.access, ["legacy"]), "yes")

    succeed(yard, destroy(yard, "legacy"))
    assert sorted(spec["name"] for spec in yard.things().values()) == ["data", "ours"]
    assert [each.id for each in yard.assets() if not each.owner] == [volume.id]
    assert list(statuses(yard)) == ["ours"]


def test_a_destroy_ends_well_after_any_crash(yard, monkeypatch):
    saboteur = Saboteur(monkeypatch)
    for moment in itertools.count(1):
        taken_in(yard, "legacy")
        struck = saboteur.turn(job := destroy(yard, "legacy"), moment)
        succeed(yard, job)
        assert (yard.things(), yard.assets()) == ({}, [])
        if not struck:
            break
    assert moment > 4


def test_removals_read_each_link_once_and_none_of_another_lone_node(yard, monkeypatch):
    for node in taken_in(yard, "a", "b", "c"):
        volume = record(yard, Volume(name="data", size=1), node.owner)
        record(yard, Attachment(volume=volume.outside_id, server=node.asset.outside_id), node.owner)
    read, uses = [], Attachment.uses
    monkeypatch.setattr(Attachment, "uses", lambda link: read.append(link) or uses(link))
    stacks = Asset(provider=yard.provider, owner="stack:other")
    stacks.want(Attachment(volume="its-volume", server="its-server"))
    stacks.save()
    assert [len(each.links) for each in actions.removals(yard.access, ["a", "b"])] == [1, 1]
    assert len(read) == 3


def test_what_a_forgotten_node_held_is_retained_and_found_again(yard):
    (node,) = taken_in(yard, "legacy")
    volume = record(yard, Volume(name="data", size=1), "")
    spec = Attachment(volume=volume.outside_id, server=node.asset.outside_id)
    link = record(yard, spec, node.owner)
    actions.forget(yard.access, ["legacy"])
    assert set(retained(yard.provider)) == {volume, link}
    actions.take_in(yard.access, yard.provider, found(yard))
    assert actions.removals(yard.access, ["legacy"])[0].links == [link]
