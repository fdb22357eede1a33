"""What expressions give: JSON values, any part of which may be secret or not yet known."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, Final, TypeAlias

from project.jobs.masking import MASK

Value: TypeAlias = Any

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
    left = [value]
    for item in left:
        if isinstance(item, dict):
            left += item.values()
        elif isinstance(item, Secret):
            yield item
        elif isinstance(item, list):
            left += item


def is_secret(value: Value) -> bool:
    return next(secrets_in(value), None) is not None


def revealed(value: Value) -> Value:
    """The value without its marks."""
    if type(value) is str:
        return value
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


def unmarked(value: Value) -> tuple[Value, bool]:
    """The value without its outermost marks, and whether it had any."""
    marked = False
    while type(value) is Secret:
        value, marked = value.value, True
    return value, marked


def secret_if(secret: bool, value: Value) -> Value:
    return Secret(value) if secret and value is not UNKNOWN and type(value) is not Secret else value


def marked_like(source: Value, made: Value) -> Value:
    """What was made of `source` without its marks. A masker finds the secret texts and numbers in
    it again, but neither keys nor booleans."""
    if not is_known(source):
        return UNKNOWN
    kinds = {type(revealed(each)) for each in secrets_in(source)}
    return secret_if(bool(kinds & {dict, list, bool}), made)


def opened(value: Value) -> Value:
    """A list or map with its own mark moved onto its items, so that it can be taken apart."""
    value, marked = unmarked(value)
    if marked and isinstance(value, dict):
        return {key: secret_if(True, item) for key, item in value.items()}
    if marked and isinstance(value, list):
        return [secret_if(True, item) for item in value]
    return secret_if(marked, value)


def kind_of(value: Value) -> str:
    """Words for a message that must not show the value itself."""
    kinds = {str: "text", bool: "a boolean", list: "a list", dict: "a map", type(None): "null"}
    return kinds.get(type(unmarked(value)[0]), "a number")


def shown(value: Value) -> str:
    """A value for a message: short, and masked if it is secret."""
    if isinstance(value, Secret):
        return "the secret value"
    if isinstance(value, dict | list):
        return kind_of(value)
    text = json.dumps(masked(value), ensure_ascii=False)
    return text if len(text) <= 80 else f'{text[:78]}…"'
