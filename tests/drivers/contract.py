"""What every driver must do, for every kind that it declares.

A driver's suite is a subclass of `Contract` with the fixtures `new_yard` and `samples`.
"""

import pytest

from nodes.assets.compare import drift
from nodes.drivers.contract import State
from nodes.drivers.kinds import KINDS
from tests.drivers.yard import marker


def assert_matches(thing, spec):
    assert thing.actual
    assert drift(thing.actual, spec) == {}


class Contract:
    @pytest.fixture
    def yard(self, new_yard):
        with new_yard() as made:
            yield made

    @pytest.fixture
    def stranger(self, new_yard):
        """A driver of another account, which may well be on the same cloud."""
        return new_yard().driver

    def pytest_generate_tests(self, metafunc):
        if "kind" in metafunc.fixturenames:
            metafunc.parametrize("kind", KINDS)

    def test_it_declares_only_real_kinds_and_fields(self, yard):
        assert yard.driver.handlers.keys() == KINDS.keys()
        for kind, handler in yard.driver.handlers.items():
            assert handler.updatable <= handler.honours
            assert {*handler.honours, *handler.harmless} <= set(KINDS[kind].model_fields)
        assert yard.driver.offers()["network"]

    def test_a_thing_is_made_found_read_changed_and_deleted(self, yard, samples, stranger, kind):
        handler, spec, mark = yard.driver.handlers[kind], getattr(samples, kind)(), marker()
        assert not list(handler.objections(spec))
        assert handler.find(spec, mark) is None
        thing = yard.start(spec, mark)
        if handler.makes_nothing:
            assert yard.read(kind, thing.id).state == State.READY
            return

        # The worker dies between the call and its answer, and the next one has only the marker.
        found = handler.find(spec, mark)
        assert found.id == thing.id
        assert found.state != State.PARTIAL or kind == "access_key"
        thing = yard.settled(kind, thing.id)
        assert thing.state == State.READY, thing.message
        assert_matches(thing, spec)
        assert list(handler.read([thing.id, "unknown"])) == [thing.id]
        if not spec.is_link:  # A link may be known by its ends alone.
            assert stranger.handlers[kind].find(spec, marker()) is None

        changes = samples.changes(kind)
        if changes := {field: changes[field] for field in handler.updatable & set(changes)}:
            changed = spec.model_copy(update=changes)
            for _ in range(2):
                thing = yard.update(thing, changed)
                assert_matches(thing, changed)
            assert handler.find(spec, mark).id == thing.id

        for _ in range(2):
            yard.delete(kind, thing.id)
            assert handler.find(spec, mark) is None
