"""Changes that reach the simulator together share a commit."""

from concurrent.futures import Future
from functools import partial

from nodes.drivers.contract import DriverError
from nodes.drivers.kinds import KeyPair
from nodes.drivers.simulator import far_side
from tests.fixtures.templates import PUBLIC_KEYS


def test_one_that_is_refused_neither_spoils_nor_doubles_the_others(yard):
    cloud, answers = yard.provider.connect().cloud, [Future() for _ in range(3)]
    for name, answer in zip("aab", answers, strict=True):
        spec = KeyPair(name=name, public_key=PUBLIC_KEYS[0])
        far_side._changes.append((partial(cloud.create, spec, "marker", ""), answer))
    far_side.change(lambda: None)
    first, refused, last = answers
    assert isinstance(refused.exception(), DriverError)
    made = {key: spec["name"] for key, spec in yard.things().items()}
    assert made == {first.result().id: "a", last.result().id: "b"}
