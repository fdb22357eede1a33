"""What a file asks of one flavor, and the spellings of its fields."""

import json
import re
from collections.abc import Callable
from typing import Any, Final, Literal

from django.core.exceptions import ValidationError
from pydantic import BaseModel

from nodes.models import Flavor
from project.documents.literals import python_literal

SYNONYMS: Final = {
    "flavorid": "id",
    "public": "is_public",
    "ispublic": "is_public",
    "osflavoraccessispublic": "is_public",
    "osflvextdataephemeral": "ephemeral",
    "rxtxfactor": "rxtx_factor",
    "extraspecs": "properties",
}
WHOLE_NUMBERS: Final = ("ram", "vcpus", "disk", "ephemeral", "swap")
# A spreadsheet writes truth in its own language.
YES: Final = {"true", "yes", "y", "on", "1", "wahr", "vrai", "verdadero", "vero", "waar"}
NO: Final = {"false", "no", "n", "off", "0", "falsch", "faux", "falso", "onwaar"}
_OLD_PAIR: Final = re.compile(r"([\w:. -]{1,255})='(.{0,255}?)'(?:, (?=[\w:. -]{1,255}=')|$)", re.S)


class Entry(BaseModel):
    name: str
    ensure: Literal["present", "absent"] = "present"
    fields: dict[str, Any] = {}
    """Only those that were given."""


def field_named(word: str) -> str:
    plain = re.sub(r"[\s_:/-]", "", word.casefold())
    return SYNONYMS.get(plain, plain)


def value_of(field: str, given: Any) -> Any:
    """Raises ValidationError, in the model's words where the rule is the model's."""
    value = READERS[field](given)
    if field not in ("ensure", "networks"):
        column: Any = Flavor._meta.get_field(Flavor.column(field))
        column.clean(value, None)
    return value


def _text(given: Any) -> str:
    if given is None or isinstance(given, dict | list):
        raise ValidationError("It must be text.")
    return given if isinstance(given, str) else json.dumps(given)


def _word(given: Any) -> str:
    return _text(given).strip()


def _whole(given: Any) -> int:
    if not (found := re.fullmatch(r"(-?[0-9]{1,20})([.,]00?)?", _word(given))):
        raise ValidationError(f'"{_word(given)[:40]}" is not a plain whole number, such as 2048.')
    return int(found[1])


def _factor(given: Any) -> float:
    try:
        return float(_word(given).replace(",", "."))
    except ValueError:
        raise ValidationError(f'"{_word(given)[:40]}" is not a number.') from None


def _truth(given: Any) -> bool:
    if (word := _word(given).casefold()) not in YES | NO:
        raise ValidationError(f'"{word[:40]}" is neither true nor false.')
    return word in YES


def _ensure(given: Any) -> str:
    if (word := _word(given).casefold()) not in ("present", "absent"):
        raise ValidationError('It is "present" or "absent".')
    return word


def _networks(given: Any) -> list[str]:
    names = given if isinstance(given, list) else _text(given).replace(",", " ").split()
    return sorted(set(map(_word, names)))


def _properties(given: Any) -> dict[str, str]:
    found = _properties_in(given.strip()) if isinstance(given, str) else given
    if not isinstance(found, dict):
        raise ValidationError("They must be a map, or text such as a='1', b='2'.")
    for key, value in found.items():
        if not isinstance(value, str | int | float):
            raise ValidationError(f'The value of "{key}" must be text.')
    return {str(key): _text(value) for key, value in found.items()}


def _properties_in(text: str) -> Any:
    """The client prints a Python dictionary, and its older releases print a='1', b='2'."""
    if text.startswith("{"):
        return python_literal(text, None)
    pairs, at = {}, 0
    while found := _OLD_PAIR.match(text, at):
        pairs[found[1]], at = found[2], found.end()
    return pairs if at == len(text) else None


READERS: Final[dict[str, Callable[[Any], Any]]] = {
    "name": _word,
    "ensure": _ensure,
    "id": _word,
    **dict.fromkeys(WHOLE_NUMBERS, _whole),
    "rxtx_factor": _factor,
    "is_public": _truth,
    "networks": _networks,
    "description": _text,
    "properties": _properties,
}
WHEN_EMPTY: Final[dict[str, Any]] = {"swap": 0, "description": "", "properties": {}, "networks": []}
"""Any other field that is empty counts as not given. Older clouds list no swap as ""."""
