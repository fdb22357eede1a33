"""Following a path of keys and indexes into a value, keeping its marks."""

from collections.abc import Sequence
from typing import Final

from stacks.language.values import UNKNOWN, Value, secret_if, unmarked

MISSED: Final = object()


def follow(value: Value, path: Sequence[Value], *, text_indexes: bool = False) -> Value:
    """The value at the end of the path, or MISSED. As in Heat, text can be indexed too."""
    secret = False
    for marked_step in path:
        (value, secret_value), (step, secret_step) = unmarked(value), unmarked(marked_step)
        secret = secret or secret_value or secret_step
        if value is UNKNOWN or step is UNKNOWN:
            return UNKNOWN
        if not isinstance(value, dict | list | str) or not isinstance(step, str | int):
            return MISSED
        try:
            key: Value = int(step) if text_indexes and not isinstance(value, dict) else step
            value = value[key]
        except (LookupError, TypeError, ValueError):
            return MISSED
    return secret_if(secret, value)
