"""How much a template may ask for, beyond the size of its files."""

from typing import Final, NamedTuple

from project.documents import limits as files
from project.documents.diagnostics import LimitReached
from project.documents.document import Place
from stacks.language.values import UNKNOWN, Secret, Value

RESOURCES: Final = 10_000
DECLARATIONS: Final = 500_000
NESTING: Final = 20
CHARACTERS: Final = files.FILE_BYTES  # In one computed value.
TOTAL_VALUES: Final = 5_000_000  # In all that one walk of a stack computes.
TOTAL_CHARACTERS: Final = 200 * files.MEGABYTE
TRANSLATED_VALUES: Final = 1_000_000  # In all that is computed from one TOSCA template.
PATTERN_SECONDS: Final = 0.5
YAQL_SECONDS: Final = 1.0
TOTAL_YAQL_SECONDS: Final = 3.0
YAQL_ITEMS: Final = 10_000
TOTAL_YAQL_CHARACTERS: Final = 250_000  # Of the expressions in a bundle.

TOO_MANY_RESOURCES: Final = f"The stack has more than the limit of {RESOURCES:,} resources."
TOO_MANY_DECLARATIONS: Final = (
    f"With its groups and nested stacks, the stack has more than the limit of {DECLARATIONS:,} "
    "parameters, conditions and outputs."
)
TOO_MUCH_TO_TRANSLATE: Final = (
    f"Written out, the template is past the limit of {TRANSLATED_VALUES:,} values."
)
TOO_MUCH: Final = (
    f"Together, the stack's values are past the limit of {TOTAL_VALUES:,} parts "
    f"or {TOTAL_CHARACTERS // files.MEGABYTE} MB."
)


class PastLimit(Exception):
    """Raised where no place in a file is at hand. The caller adds one."""


def check_resources(count: int, place: Place) -> None:
    if count > RESOURCES:
        raise LimitReached(place.error(TOO_MANY_RESOURCES))


def check_size(*, characters: int = 0, values: int = 0) -> None:
    if characters > CHARACTERS:
        megabytes = CHARACTERS // files.MEGABYTE
        raise PastLimit(f"A computed value is larger than the limit of {megabytes} MB.")
    if values > files.VALUES:
        raise PastLimit(f"A computed value has more than the limit of {files.VALUES:,} parts.")


def _check_whole(text: str) -> None:
    if files.SURROGATE.search(text):
        raise PastLimit(files.HALF_A_CHARACTER)


class Survey(NamedTuple):
    values: int
    characters: int
    memory: int
    unknown: bool
    secret: bool
    dynamic: bool
    """Some text holds one of CloudFormation's dynamic references."""


def survey(value: Value) -> Survey:
    """Everything that the evaluator must know of a value, in one bounded pass."""
    level, values, characters = [value], 1, 0
    unknown = secret = dynamic = wide = False
    for _ in range(2 * files.DEPTH):
        below: list[Value] = []
        for item in level:
            kind = type(item)
            if kind is str:
                characters += len(item)
                if not item.isascii() and characters <= CHARACTERS:
                    wide = True
                    _check_whole(item)
                dynamic = dynamic or (characters <= CHARACTERS and "{{resolve:" in item)
            elif kind is dict or kind is list:
                values += len(item)
                if values > files.VALUES:
                    break
                below += item
                if kind is dict:
                    below += item.values()
            elif kind is Secret:
                secret = True
                below.append(item.value)
            elif item is UNKNOWN:
                unknown = True
        if characters > CHARACTERS or values > files.VALUES:
            check_size(characters=characters, values=values)
        if not (level := below):
            return Survey(
                values, characters, characters * (4 if wide else 1), unknown, secret, dynamic
            )
    raise PastLimit(
        f"A computed value is nested deeper than the limit of {2 * files.DEPTH} levels."
    )
