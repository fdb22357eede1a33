import dataclasses

import pytest
from django.core.exceptions import PermissionDenied

from nodes.batches.actions import again
from nodes.control import actions
from nodes.machines.models import Lease
from project.networks.models import Role
from tests.control.acting import destroy, statuses
from tests.fixtures.machines import enrol


def existing(yard, address):
    return enrol(yard.access, [("old", address, 22)], {"user": "ops", "key": "default"})[0]


def acting_as(yard, role):
    return dataclasses.replace(yard.access, role=role, is_site_admin=False)


@pytest.mark.parametrize(
    ("address", "role"), [("192.0.2.1", Role.OPERATOR), ("127.0.0.1", Role.ADMIN)]
)
def test_whoever_could_not_add_a_machine_cannot_remove_it(yard, address, role):
    existing(yard, address)
    access, doomed = acting_as(yard, role), actions.removals(yard.access, ["old"])
    for action in (actions.forget, actions.removals):
        with pytest.raises(PermissionDenied):
            action(access, ["all"])
    with pytest.raises(PermissionDenied):
        actions.destroy(access, doomed, "old")
    assert list(statuses(yard)) == ["old"]


def test_nor_can_an_operator_by_running_an_admins_batch_again(yard, operator):
    node = existing(yard, "192.0.2.1")
    assert "Forget" not in operator.get(node.get_absolute_url())
    job = destroy(yard, "old")
    lease = Lease.objects.create(id="lease", machine_id=node.id)
    assert "is leased" in yard.finish(job).error
    lease.delete()
    with pytest.raises(PermissionDenied):
        again(acting_as(yard, Role.OPERATOR), job)
    yard.finish(again(acting_as(yard, Role.ADMIN), job))
    assert statuses(yard) == {}
