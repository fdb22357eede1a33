"""What every driver must do, for every kind that it declares."""

import uuid

import pytest

from nodes.drivers import kinds
from nodes.drivers.contract import State
from nodes.drivers.simulator.driver import Simulator
from nodes.ssh import keys
from tests.drivers.yard import SMALL, Yard, marker, server, tcp

DECLARED = {"simulator": list(kinds.KINDS), "containers": ["key_pair", "security_group", "server"]}


def volume():
    return kinds.Volume(name="data", size=1)


SPECS = {
    "key_pair": lambda _: kinds.KeyPair(name="key", public_key=keys.generate().public),
    "security_group": lambda _: kinds.SecurityGroup(name="web", rules=(tcp(80),)),
    "server": lambda _: server(),
    "volume": lambda _: volume(),
    "snapshot": lambda yard: kinds.Snapshot(name="copy", volume=yard.make(volume()).id),
    "attachment": lambda yard: kinds.Attachment(
        volume=yard.make(volume()).id, server=yard.make(server()).id
    ),
    "public_address": lambda _: kinds.PublicAddress(),
    "association": lambda yard: kinds.Association(
        address=yard.make(kinds.PublicAddress()).id, server=yard.make(server()).id
    ),
}
CHANGES = {"name": "renamed", "description": "Changed", "tags": {"team": "a b"}}
OWN_CHANGES = {
    "security_group": {"rules": (tcp(443), tcp(22, group=kinds.SELF))},
    "server": {"flavor": "larger", "size": SMALL.model_copy(update={"ram": 512})},
    "volume": {"size": 2},
}

every_kind = pytest.mark.parametrize(
    ("new_yard", "kind"),
    [(driver, kind) for driver, declared in DECLARED.items() for kind in declared],
    indirect=["new_yard"],
)
pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def new_yard(request):
    if request.param == "containers":
        return request.getfixturevalue("provider")
    return lambda: Yard(Simulator(uuid.uuid4().hex, Simulator.settings_class()))


@pytest.fixture
def yard(new_yard):
    with new_yard() as made:
        yield made


def assert_matches(thing, spec):
    assert thing.actual
    assert thing.actual == spec.model_dump(mode="json", include=set(thing.actual))


@pytest.mark.parametrize(("new_yard", "declared"), DECLARED.items(), indirect=["new_yard"])
def test_a_driver_declares_only_real_kinds_and_fields(yard, declared):
    assert set(yard.driver.handlers) == set(declared)
    for kind, handler in yard.driver.handlers.items():
        assert handler.updatable <= handler.honours
        assert {*handler.honours, *handler.harmless} <= set(kinds.KINDS[kind].model_fields)
    assert "debian" in [offer.name for offer in yard.driver.offers()["image"]]


@every_kind
def test_a_thing_is_made_found_read_changed_and_deleted_twice(yard, new_yard, kind):
    handler, spec, mark = yard.driver.handlers[kind], SPECS[kind](yard), marker()
    assert not list(handler.objections(spec))

    thing = yard.make(spec, mark)
    assert_matches(thing, spec)
    found = handler.find(spec, mark)
    assert (found.id, found.state) == (thing.id, State.READY)
    assert list(handler.read([thing.id, "unknown"])) == [thing.id]

    stranger = new_yard().driver.handlers[kind]
    assert stranger.find(spec, mark) is None
    stranger.delete(thing.id)
    assert not stranger.read([thing.id])
    assert yard.read(kind, thing.id).state == State.READY

    changes = CHANGES | OWN_CHANGES.get(kind, {})
    if changes := {field: changes[field] for field in handler.updatable & set(changes)}:
        changed = spec.model_copy(update=changes)
        for _ in range(2):
            assert_matches(yard.update(thing, changed), changed)
        assert handler.find(spec, mark).id == thing.id

    for _ in range(2):
        yard.delete(kind, thing.id)
        assert handler.find(spec, mark) is None


@every_kind
def test_an_unknown_marker_finds_nothing(yard, kind):
    assert yard.driver.handlers[kind].find(SPECS[kind](yard), marker()) is None
