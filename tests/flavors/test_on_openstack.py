"""Flavors to the real Nova and back."""

import pytest

from nodes.drivers.openstack import compute
from nodes.flavors import actions
from nodes.models import Flavor
from nodes.names import Names
from tests.fixtures.crashing import Killed, Saboteur
from tests.flavors.applying import apply, results
from tests.labs import openstack
from tests.labs.processes import wait_until

pytestmark = [pytest.mark.longest, openstack.QUIET]

FULL = """
%s: {ram: 768, vcpus: 2, disk: 3, ephemeral: 4, swap: 5, rxtx_factor: 1.1, public: no,
  networks: [test], description: Größe, properties: {"hw:cpu_policy": shared, a b: "it's"}}
"""


@pytest.fixture(scope="module")
def lab():
    with openstack.running() as running:
        yield running


@pytest.fixture(scope="module")
def project(lab):
    return lab.project("admin")


@pytest.fixture
def cloud(yard, project):
    return yard.network.providers.create(name="lab", driver="openstack", settings=project.settings)


def in_nova(lab, name):
    return next((x for x in lab.admin.compute.flavors(is_public=None) if x.name == name), None)


def test_flavors_go_there_and_come_back_unchanged(yard, cloud, lab, project):
    apply(yard, FULL % "trip")
    ours = Flavor.objects.get(name="trip")
    for test, result in ((True, None), (False, True)):
        assert in_nova(lab, "trip") is None
        job = actions.publish(yard.access, cloud, [ours], test=test)
        assert results(yard, job)["trip"]["result"] is result
    assert lab.admin.compute.get_flavor_access(ours.flavor_id)[0]["tenant_id"] == project.id
    assert all(x["result"] for x in results(yard, actions.discover(yard.access, cloud)).values())
    assert cloud.flavors.get(name="trip").as_json() == ours.as_json()
    again = apply(yard, actions.export(yard.access, cloud, "csv"), cloud)
    assert {each["comment"] for each in again.values()} == {"Already as wanted."}
    cloud.refresh_from_db()
    assert "trip" in Names.of(cloud).offers["flavor"]
    apply(yard, "trip: {networks: [], description: '', properties: {c: d}}", cloud)
    there = in_nova(lab, "trip")
    assert (there.extra_specs, there.description) == ({"c": "d"}, None)
    assert "trip" not in Names.of(cloud).offers["flavor"]


def test_the_admin_site_previews_before_it_publishes(root, yard, cloud, lab):
    flavor = Flavor.objects.create(name="clicked", ram=1, vcpus=1)
    form = {"action": "publish", "_selected_action": flavor.pk, "provider": cloud.pk}
    root.post("/admin/nodes/flavor/", form)
    assert "Would create it on lab." in root.settle()
    root.post()
    assert "Created on lab." in root.settle()
    assert in_nova(lab, "clicked").id == flavor.flavor_id


def test_a_clash_is_reported_and_left(yard, cloud, lab):
    before = in_nova(lab, "m1.tiny")
    outcome = apply(yard, "m1.tiny: {ram: 9, description: new}", cloud)["m1.tiny"]
    assert outcome["comment"] == f"ram is read only: lab has {before.ram}, not 9"
    assert (in_nova(lab, "m1.tiny"), cloud.flavors.count()) == (before, 0)


def test_it_goes_only_when_no_server_has_it(yard, cloud, lab, project):
    apply(yard, "busy: {ram: 64, vcpus: 1, disk: 1}", cloud)
    nova, image = project.sdk.compute, lab.admin.image.find_image(openstack.IMAGE)
    flavor_id = in_nova(lab, "busy").id
    made = nova.create_server(name="one", flavor_id=flavor_id, image_id=image.id, networks="none")
    assert "in use by one" in apply(yard, "busy: {ensure: absent}", cloud)["busy"]["comment"]
    nova.delete_server(made)
    wait_until(lambda: not list(nova.servers()), "the server to go")
    assert apply(yard, "busy: {ensure: absent}", cloud)["busy"]["result"] is True
    assert (in_nova(lab, "busy"), cloud.flavors.count()) == (None, 0)


def test_a_publication_that_dies_half_way_is_finished(yard, cloud, lab, monkeypatch):
    def die(*_):
        raise Killed

    apply(yard, FULL % "cut")
    job = actions.publish(yard.access, cloud, [Flavor.objects.get(name="cut")], test=False)
    with monkeypatch.context() as patch:
        patch.setattr(compute, "open_to_project", die)
        Saboteur(patch).turn(job, None)
    assert in_nova(lab, "cut").extra_specs == {}
    assert results(yard, job)["cut"]["result"] is True
    assert len(in_nova(lab, "cut").extra_specs) == 2
    assert lab.admin.compute.get_flavor_access(in_nova(lab, "cut").id)


def test_a_member_is_told_in_the_preview(yard, lab):
    settings = lab.project(network=None).settings
    cloud = yard.network.providers.create(name="lab", driver="openstack", settings=settings)
    outcome = apply(yard, "new: {ram: 1, vcpus: 1}", cloud, test=True)["new"]
    assert outcome["comment"] == "Only an OpenStack administrator may change flavors."
