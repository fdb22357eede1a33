import uuid

import pytest

from nodes.drivers.simulator.driver import Simulator
from tests.drivers.contract import Contract
from tests.drivers.samples import Samples
from tests.drivers.yard import Yard


class TestSimulator(Contract):
    @pytest.fixture
    def new_yard(self, transactional_db):
        return lambda: Yard(Simulator(uuid.uuid4().hex, Simulator.settings_class()))

    @pytest.fixture
    def samples(self, yard):
        return Samples(yard, external="public")
