import pytest

from stacks.engine.diff import same
from stacks.language.values import UNKNOWN, Secret

PAIRS = [
    (1, 1.0, False),
    (1, True, False),
    (0, False, False),
    ("1", 1, False),
    ({"a": None}, {}, False),
    ([1], [1, 1], False),
    (UNKNOWN, UNKNOWN, False),
    (Secret(1), Secret(True), False),
    (Secret([UNKNOWN]), Secret([UNKNOWN]), False),
    ("a", Secret("a"), True),
    (Secret({"a": 1}), {"a": Secret(1)}, True),
    ({"a": 1, "b": 2.0}, {"b": 2.0, "a": 1}, True),
]


@pytest.mark.parametrize(("old", "new", "expected"), PAIRS)
def test_values_are_compared_as_json_at_any_depth(old, new, expected):
    assert same(old, new) is same(new, old) is same({"a": [old]}, {"a": [new]}) is expected
