import gc
import weakref

import pytest

from project import memory


class Knot:
    def __init__(self):
        self.itself = self


@pytest.fixture(autouse=True)
def _usual_thresholds(monkeypatch):
    monkeypatch.setattr(memory, "_under_way", 0)
    before = gc.get_threshold()
    yield
    gc.set_threshold(*before)


def test_garbage_waits_for_the_end_of_the_work_and_no_longer():
    gc.collect()
    memory.work_begins()
    knot = weakref.ref(Knot())
    kept = [[] for _ in range(2 * memory.AT_REST)]
    assert knot() is not None
    memory.work_ends()
    kept.append(Knot())
    assert knot() is None


def test_the_end_of_one_work_leaves_room_to_another():
    gc.collect()
    memory.work_begins()
    memory.work_begins()
    memory.work_ends()
    knot = weakref.ref(Knot())
    kept = [[] for _ in range(2 * memory.AT_REST)]
    is_waiting = knot() is not None
    kept += [[] for _ in range(memory.USUAL)]
    memory.work_ends()
    assert is_waiting
    assert knot() is None
