import uuid

import pytest
from django.conf import settings
from django.test import override_settings

from nodes.drivers.containers.driver import Containers
from tests.drivers import world
from tests.drivers.yard import Yard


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
def yard(provider):
    with provider() as made:
        yield made
