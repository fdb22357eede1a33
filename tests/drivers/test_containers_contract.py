import pytest

from nodes.drivers.kinds import KINDS
from tests.drivers.contract import Contract
from tests.drivers.samples import Samples


class TestContainers(Contract):
    lacks = KINDS.keys() - {"key_pair", "security_group", "server"}

    @pytest.fixture
    def new_yard(self, provider):
        return provider

    @pytest.fixture
    def samples(self, yard):
        return Samples(yard, external="public")
