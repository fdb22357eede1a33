import pytest

from tests.aws.samples import samples_for
from tests.drivers.contract import Contract
from tests.drivers.yard import Yard


@pytest.mark.slow
class TestAws(Contract):
    @pytest.fixture
    def new_yard(self, new_driver):
        return lambda: Yard(new_driver())

    @pytest.fixture
    def samples(self, yard):
        return samples_for(yard)
