import pytest

from nodes.drivers.contract import Definition

pytestmark = pytest.mark.slow


def test_instance_types_are_listed_as_flavors(new_driver):
    micro = Definition(name="t3.micro", id="t3.micro", ram=1024, vcpus=2)
    assert micro in new_driver().list_flavors()
