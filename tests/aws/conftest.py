import uuid

import pytest

from nodes.drivers.aws.driver import Aws
from nodes.models import Provider
from tests.labs import moto as lab


@pytest.fixture(autouse=True)
def no_metadata_and_no_pauses(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr(Aws, "poll_interval", 0.02)
    monkeypatch.setattr("nodes.drivers.aws.api.FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr("nodes.drivers.aws.api.PATIENCE_SECONDS", 2)


@pytest.fixture(scope="session")
def moto(tmp_path_factory):
    with lab.running(tmp_path_factory.mktemp("moto")) as running:
        yield running


@pytest.fixture(scope="session")
def new_driver(moto):
    """Providers that share one account."""
    settings = Aws.settings_class(**moto.settings())
    return lambda: Aws(uuid.uuid4().hex, settings)


@pytest.fixture
def cloud(yard, moto):
    """Puts the engine's yard on an account of its own, and gives that account's EC2."""
    yard.provider = Provider.objects.create(
        network=yard.network, name="aws", driver="aws", settings=moto.settings()
    )
    return yard.provider.connect().aws.ec2
