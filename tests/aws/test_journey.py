import pytest

from nodes.drivers.aws import ec2
from tests.fixtures import two_tier

pytestmark = pytest.mark.slow

SORTS = [ec2.ADDRESS, ec2.GATEWAY, ec2.GROUP, ec2.INSTANCE, ec2.INTERFACE, ec2.KEY_PAIR]
SORTS += [ec2.RULE, ec2.SUBNET, ec2.TABLE, ec2.VOLUME, ec2.VPC]


def holdings(cloud):
    return {item[sort.id] for sort in SORTS for item in cloud.where(sort, {})}


@pytest.mark.parametrize("dialect", two_tier.DIALECTS)
def test_a_two_tier_stack_is_made_changed_and_deleted_without_a_trace(yard, cloud, dialect):
    before = holdings(cloud)
    two_tier.journey(yard, dialect, {"image": "amazon-linux"})
    assert holdings(cloud) == before
