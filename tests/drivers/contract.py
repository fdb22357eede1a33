"""What every driver must do, for every kind that it declares.

A driver's suite is a subclass of `Contract` with the fixtures `new_yard` and `samples`. One that
makes only some kinds names them in `kinds`.
"""

import pytest

from nodes.assets.compare import drift
from nodes.drivers.contract import State
from nodes.drivers.kinds import KINDS
from nodes.drivers.links import FindsByMarker
from tests.drivers.samples import unique
from tests.drivers.yard import marker
from tests.labs.processes import wait_until


def assert_matches(thing, spec):
    assert thing.actual
    assert drift(thing.actual, spec) == {}


class Contract:
    kinds = tuple(KINDS)

    @pytest.fixture
    def yard(self, new_yard):
        with new_yard() as made:
            yield made

    @pytest.fixture
    def stranger(self, new_yard):
        """A driver of another account, which may well be on the same cloud."""
        return new_yard().driver

    @pytest.fixture
    def upload(self):
        """Does for an image what a lab's fake hypervisor leaves undone."""
        return lambda image_id: None

    @pytest.fixture
    def makes_servers(self):
        if "server" not in self.kinds:
            pytest.skip("The driver makes no servers.")

    def pytest_generate_tests(self, metafunc):
        if "kind" in metafunc.fixturenames:
            metafunc.parametrize("kind", self.kinds)

    def test_it_declares_only_real_kinds_and_fields(self, yard):
        assert yard.driver.handlers.keys() == set(self.kinds)
        for kind, handler in yard.driver.handlers.items():
            assert handler.updatable <= handler.honours
            assert {*handler.honours, *handler.harmless} <= set(KINDS[kind].model_fields)
        assert yard.driver.offers().get("network") or "network" not in self.kinds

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
        if isinstance(handler, FindsByMarker):
            assert handler.find(spec, marker()) is None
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

    @pytest.mark.usefixtures("makes_servers")
    def test_a_server_is_stopped_started_rebooted_and_discovered(self, yard, samples):
        spec = samples.server()
        made = yard.make(spec)
        for action in ("stop", "stop", "start", "start", "reboot"):
            yard.driver.power(made.id, action)
            facts = yard.settled("server", made.id).facts
            assert facts["running"] == (action != "stop")
            assert facts["address"] == made.facts["address"]
            (seen,) = (each for each in yard.driver.discover() if each.id == made.id)
            assert (seen.name, seen.flavor, seen.facts) == (spec.name, spec.flavor, facts)

    @pytest.mark.usefixtures("makes_servers")
    def test_an_image_is_made_found_started_from_and_deleted(self, yard, samples, upload):
        driver, name, mark = yard.driver, unique("golden"), marker()
        first = yard.make(samples.server())
        assert driver.find_image(name, mark) is None
        image = driver.make_image(first.id, name, mark)
        upload(image.id)
        wait_until(lambda: driver.find_image(name, mark).state != State.PENDING, "the image")
        found = driver.find_image(name, mark)
        assert (found.id, found.state) == (image.id, State.READY)
        assert driver.find_image(name, marker()) is None

        second = yard.make(samples.server(image=image.id))
        assert second.facts.get("user") == first.facts.get("user")
        yard.delete("server", second.id)
        for _ in range(2):
            driver.delete_image(name, mark)
            assert driver.find_image(name, mark) is None
