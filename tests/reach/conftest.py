import pytest

from tests.reach.clouds import SimulatedCloud, use


@pytest.fixture
def cloud(yard, monkeypatch):
    use(yard, monkeypatch, SimulatedCloud, ssh_source="203.0.113.7")
    return yard
