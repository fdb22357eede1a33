import shutil
import tempfile
import uuid
from pathlib import Path

import pytest
from django.conf import settings
from django.test import override_settings

from nodes.drivers.containers.driver import Containers
from tests.drivers import world
from tests.drivers.yard import Yard
from tests.labs import containers


@pytest.fixture(scope="session")
def engine_home():
    home = Path(tempfile.mkdtemp(prefix="stackyard-engine-")).resolve()
    yield home
    shutil.rmtree(home)


@pytest.fixture(scope="session")
def engine(engine_home):
    with containers.running(engine_home) as running:
        yield running


@pytest.fixture(scope="session")
def provider(engine, engine_home):
    """Makes a provider on the lab's engine, with an account of its own."""

    def make(**chosen):
        with override_settings(HOME=engine_home):
            return Yard(Containers(uuid.uuid4().hex, Containers.settings_class(**chosen)))

    return make


@pytest.fixture(scope="module")
def outside(engine, tmp_path_factory):
    """A mock of the internet, and listeners on the host."""
    folder = tmp_path_factory.mktemp("world")
    with (
        world.world(folder),
        world.serving(world.web(world.HOST_PORT, folder)),
        world.serving(world.web(settings.SIGNAL_PORT, folder)),
    ):
        yield


@pytest.fixture
def leaves_nothing(engine):
    yield
    assert containers.leftovers(engine) == []


@pytest.fixture
def yard(provider):
    with provider() as made:
        yield made
