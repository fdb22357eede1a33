import dataclasses

import pytest
from django.core.exceptions import PermissionDenied

from nodes.batches.actions import again
from nodes.machines.models import Lease
from tests.control.acting import destroy
from tests.fixtures.machines import enrol


def test_only_a_site_admin_repeats_the_forgetting_of_stackyards_own_machine(yard):
    [node] = enrol(yard.access, [("own", "127.0.0.1", 22)], {"user": "ops", "key": "default"})
    job = destroy(yard, "own")
    lease = Lease.objects.create(id="lease", machine_id=node.id)
    assert "is leased" in yard.finish(job).error
    lease.delete()
    with pytest.raises(PermissionDenied):
        again(dataclasses.replace(yard.access, is_site_admin=False), job)
    assert yard.finish(again(yard.access, job)).status == "succeeded"
