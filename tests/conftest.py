import signal

import pytest
from django.core.cache import cache
from hypothesis import HealthCheck, settings

from tests.labs import namespace

namespace.enter()
# A script's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
pytest.register_assert_rewrite("tests.drivers", "tests.fixtures")

DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "django_db_setup"}

pytest_plugins = [
    f"tests.fixtures.{name}" for name in ("yard", "local", "machines", "api", "emptying")
]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--all", action="store_true", help="also those marked slow or longest")
    parser.addoption("--database-only", action="store_true", help="only tests on the test database")


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not _is_wanted(item)])
    items[:] = filter(_is_wanted, items)
    for item in items:
        if item.get_closest_marker("longest"):
            item.add_marker(pytest.mark.timeout(3600))


def _is_wanted(item):
    everything, slow = map(item.config.getoption, ("--all", "--slow"))
    if item.get_closest_marker("longest") and not everything:
        return False
    if item.get_closest_marker("slow") and not (everything or slow):
        return False
    return _uses_database(item) or not item.config.getoption("--database-only")


def _uses_database(item):
    fixtures = DATABASE_FIXTURES.intersection(getattr(item, "fixturenames", ()))
    return item.get_closest_marker("django_db") or fixtures


@pytest.fixture(autouse=True)
def _empty_cache(request):
    """Its table is no model's, so emptying the database leaves it, and the rate limits in it."""
    if _uses_database(request.node):
        request.getfixturevalue("db")
        cache.clear()
