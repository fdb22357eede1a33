import pytest

from nodes.drivers.kinds import KINDS
from tests.drivers.contract import Contract
from tests.drivers.samples import Samples

NEED_NODES = ("server", "attachment", "association")
pytestmark = pytest.mark.usefixtures("leaves_nothing")


class TestContainers(Contract):
    def pytest_generate_tests(self, metafunc):
        if "kind" in metafunc.fixturenames:
            kinds = [
                pytest.param(kind, marks=[pytest.mark.slow] if kind in NEED_NODES else [])
                for kind in KINDS
            ]
            metafunc.parametrize("kind", kinds)
        elif "samples" in metafunc.fixturenames:
            metafunc.parametrize((), [pytest.param(marks=pytest.mark.slow, id="nodes")])

    @pytest.fixture
    def new_yard(self, provider):
        return provider

    @pytest.fixture
    def samples(self, yard):
        return Samples(yard, external="public")
