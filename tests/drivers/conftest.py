import shutil
import tempfile
import uuid
from pathlib import Path

import pytest
from django.test import override_settings

from nodes.drivers.containers.driver import Containers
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

    def make(**settings):
        with override_settings(HOME=engine_home):
            return Yard(Containers(uuid.uuid4().hex, Containers.settings_class(**settings)))

    return make


@pytest.fixture
def yard(provider):
    with provider() as made:
        yield made
