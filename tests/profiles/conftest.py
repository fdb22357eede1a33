from pathlib import Path

import pytest

from nodes.profiles import importing

FILE = Path(__file__).with_name("cloud.profiles")


@pytest.fixture
def imported(yard):
    return importing.apply(yard.access, FILE.name, FILE.read_bytes())
