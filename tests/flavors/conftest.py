import pytest

from tests.pages.visitor import Visitor


@pytest.fixture
def root(yard):
    return Visitor(yard, "root", is_superuser=True, is_staff=True)
