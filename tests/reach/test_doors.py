import uuid

from nodes.machines.models import Lease
from nodes.models import Asset
from nodes.reach.doors import logins_of
from tests.fixtures.machines import add


def test_another_providers_server_with_a_leases_id_does_not_get_its_login(yard, sshd):
    [node] = add(yard, [sshd.host()], leasable=True)
    lease = Lease.objects.create(id=f"lease-{uuid.uuid4().hex}", machine_id=node.id)
    own, namesake = (Asset(provider=x, outside_id=lease.id) for x in (node.provider, yard.provider))
    assert logins_of([namesake]) == {}
    assert logins_of([own, namesake]) == {own.id: node.asset.login}
