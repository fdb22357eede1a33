"""The public templates that the real Heat deploys on the lab, unchanged.

It takes too long for CI, so it runs only with STACKYARD_LAB_CORPUS=1. Add -s for the misses.
"""

import os

import pytest

from nodes.drivers.openstack.driver import OpenStack
from project.documents.diagnostics import Refusal
from tests.drivers.yard import MANAGEMENT_KEY
from tests.labs import openstack
from tests.resources import corpus
from tests.resources.test_corpus import is_within_reach

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.environ.get("STACKYARD_LAB_CORPUS"), reason="It takes long."),
    corpus.needs_corpus,
    openstack.QUIET,
]
PATIENCE = 600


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
    inner = {name for name in needed("networks") if not name.startswith(("ext-", "public"))}
    for number, name in enumerate(inner - {"private"}):
        project.add_network(name, f"192.168.{number}.0/24")
    for name in needed("networks") - inner:
        for what in ("external", "network"):
            yield {"what": what, "pattern": name, "target": "public"}


def fault_of(yard, row, name):
    """Why it does not deploy and delete. Empty if it does."""
    try:
        request = yard.request(corpus.bundle_of(row), row["heat_parameters"], name=name)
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
    rows = [row for row in corpus.rows() if row.get("heat_deploys") and is_within_reach(row)]
    with openstack.running() as lab:
        project = lab.project()
        yard.provider = yard.network.providers.create(
            name="lab",
            driver="openstack",
            settings=project.settings | {"default_network": "private"},
        )
        for alias in furnish(lab, project, rows):
            yard.provider.aliases.create(**alias)
        before, misses = project.holdings(), 0
        for number, row in enumerate(rows):
            fault = fault_of(yard, row, f"s{number}")
            print(row["path"], fault[:500] or "deployed and deleted", sep=": ", flush=True)
            misses += bool(fault)
        print(f"{len(rows) - misses} of {len(rows)}")
        assert project.holdings() == before
    assert misses <= 0.05 * len(rows)
