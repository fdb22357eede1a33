"""What expressions give: JSON values, any part of which may be secret or not yet known."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, Final, TypeAlias

Value: TypeAlias = Any

MASK: Final = "******"
LATER: Final = "(known after deploy)"


class Unknown(Enum):
    """A value that only a deploy, or a parameter that was not given, will tell."""

    UNKNOWN = LATER


UNKNOWN: Final = Unknown.UNKNOWN


@dataclass(frozen=True, slots=True)
class Secret:
    """Marks a value, and all that it holds. Whatever is computed from it is marked too."""

    value: Value

    def __repr__(self) -> str:
        return MASK


def is_known(value: Value) -> bool:
    if isinstance(value, dict):
        return all(map(is_known, value.values()))
    if isinstance(value, list):
        return all(map(is_known, value))
    return is_known(value.value) if isinstance(value, Secret) else value is not UNKNOWN


def secrets_in(value: Value) -> Iterator[Secret]:
    if isinstance(value, Secret):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from secrets_in(item)


def is_secret(value: Value) -> bool:
    return next(secrets_in(value), None) is not None


def revealed(value: Value) -> Value:
    """The value without its marks."""
    if isinstance(value, dict):
        return {key: revealed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [revealed(item) for item in value]
    return revealed(value.value) if isinstance(value, Secret) else value


def masked(value: Value) -> Value:
    """The value as plain JSON that anyone may see."""
    if isinstance(value, dict):
        return {key: masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [masked(item) for item in value]
    if isinstance(value, Secret):
        return MASK
    return LATER if value is UNKNOWN else value
