"""The public templates that the real Heat deploys on the lab, unchanged.

Add -s for the misses.
"""

import pytest

from nodes.drivers.openstack.driver import OpenStack
from project.documents.diagnostics import Refusal
from tests.drivers.yard import MANAGEMENT_KEY
from tests.labs import openstack
from tests.resources import corpus
from tests.resources.test_corpus import is_within_reach

pytestmark = [
    pytest.mark.longest,
    corpus.needs_corpus,
    openstack.QUIET,
]
PATIENCE = 600


def fits_the_lab(row):
    """A deployment would have to sign in to a guest."""
    needs_a_guest = any("Deployment" in name for name in row["types"])
    return row.get("heat_deploys") and is_within_reach(row, fault="") and not needs_a_guest


def furnish(lab, project, rows):
    """Makes the names that the templates take for granted, as was done for Heat."""
    admin = lab.admin

    def needed(what):
        return {name for row in rows for name in row["heat_needs"][what]}

    for name in needed("images"):
        project.sdk.image.create_image(
            name, data=bytes(512), disk_format="raw", container_format="bare"
        )
    for name in needed("flavors") - {each.name for each in admin.compute.flavors()}:
        admin.compute.create_flavor(name=name, ram=512, vcpus=1, disk=1)
    for name in needed("keys") | {openstack.KEY}:
        project.sdk.compute.create_keypair(name=name, public_key=MANAGEMENT_KEY.public)
    outer = {name for name in needed("networks") if name.startswith("ext-")}
    for number, name in enumerate(needed("networks") - outer - {"private", "public"}):
        project.add_network(name, f"192.168.{number}.0/24")
    for number, name in enumerate(outer):
        add_external(admin.network, project, name, f"198.18.{number}.0/24")


def add_external(neutron, project, name, cidr):
    network = neutron.create_network(name=name)
    neutron.create_subnet(network_id=network.id, ip_version=4, cidr=cidr, is_dhcp_enabled=False)
    for action in ("access_as_external", "access_as_shared"):
        neutron.create_rbac_policy(
            object_type="network", object_id=network.id, action=action, target_project_id=project.id
        )


def stand_ins(project):
    """What the index's parameters describe in angle brackets."""
    neutron, cinder = project.sdk.network, project.sdk.block_storage
    source, volume = (
        cinder.wait_for_status(cinder.create_volume(size=1, image_id=image), interval=0.5)
        for image in (project.sdk.image.find_image(openstack.IMAGE).id, None)
    )
    snapshot = cinder.wait_for_status(cinder.create_snapshot(volume_id=source.id), interval=0.5)
    address = neutron.create_ip(floating_network_id=neutron.find_network("ext-net").id)
    return {
        "<id of network private>": neutron.find_network("private").id,
        "<id of network public>": neutron.find_network("public").id,
        "<id of subnet private-subnet>": neutron.find_subnet("private").id,
        "<id of a floating IP on ext-net>": address.id,
        "<id of a volume>": volume.id,
        "<id of a volume snapshot>": snapshot.id,
        "<an ssh public key>": MANAGEMENT_KEY.public,
    }


def fault_of(yard, row, name, values):
    """Why it does not deploy and delete. Empty if it does."""
    parameters = {key: values.get(str(v), v) for key, v in row["heat_parameters"].items()}
    try:
        request = yard.request(corpus.bundle_of(row), parameters, name=name)
        fault = yard.finish(yard.submit(request), PATIENCE).error
    except Refusal as refusal:
        return str(refusal)
    if yard.network.stacks.live().filter(name=name).exists():
        fault += yard.delete(name).error
    return fault


def test_what_heat_deploys_stackyard_deploys_and_deletes(yard, settings, monkeypatch):
    # No code runs on the lab's servers, so Heat too was followed only up to a wait for one.
    monkeypatch.setattr(OpenStack, "answers_signals", True)
    settings.FIRST_RETRY_SECONDS = 0.5
    rows = list(filter(fits_the_lab, corpus.rows()))
    with openstack.running() as lab:
        project = lab.project()
        yard.provider = yard.network.providers.create(
            name="lab",
            driver="openstack",
            settings=project.settings | {"default_network": "private"},
        )
        furnish(lab, project, rows)
        values = stand_ins(project)
        before, misses = project.holdings(), 0
        for number, row in enumerate(rows):
            fault = fault_of(yard, row, f"s{number}", values)
            print(row["path"], fault[:500] or "deployed and deleted", sep=": ", flush=True)
            misses += bool(fault)
        print(f"{len(rows) - misses} of {len(rows)}")
        after = project.holdings()
    assert before <= after
    # A template may ask Nova to keep a disk that it made for a server, and those have no name.
    assert {(kind, name) for kind, name, _ in after - before} <= {("Volume", "")}
    assert misses <= 0.05 * len(rows)
