"""A template's parameters, and how given values become typed ones."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Literal, NamedTuple, TypeAlias

from project.documents.diagnostics import LimitReached, Position
from project.documents.document import Place, finite_float
from stacks.language.constraints import Constraint
from stacks.language.limits import PastLimit, survey
from stacks.language.scalars import aws_text, to_number
from stacks.language.schema import Offer
from stacks.language.values import UNKNOWN, Value, is_known, is_secret, kind_of, revealed, secret_if

ParameterShape: TypeAlias = Literal["string", "number", "boolean", "list", "json"]

_WORD_START: Final = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]+")
_SECRET_NAME: Final = re.compile(
    r"(pass_?(word|wd|phrase)s?|secrets?|tokens?|credentials?|(^|_)(pass|pwd?|psk)"
    r"|(priv(ate)?|secret|secret_?access|api|auth|encryption)_?keys?)"
    r"(_(value|string|text|data|hash|pem|base64|b64|content|param(eter)?|confirm))?[_\d]*$"
    r"|(^|_)(password|secret|token)_(for|of)_"
    r"|^password_(?!.*(len|length|policy|name|file|path|id|arn|auth|authentication|age|class)$)"
)
_BOOLEANS: Final = {
    **dict.fromkeys(("1", "t", "true", "on", "y", "yes"), True),
    **dict.fromkeys(("0", "f", "false", "off", "n", "no"), False),
}


class ParameterGroup(NamedTuple):
    label: str
    description: str
    parameters: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    place: Place
    shape: ParameterShape
    convert: Callable[[Value], Value]
    label: str
    description: str = ""
    default: Value = None
    choices: tuple[Value, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    secret: bool = False
    immutable: bool = False
    names: Offer = ""

    @property
    def required(self) -> bool:
        return self.default is None

    @property
    def position(self) -> Position:
        return self.place.position

    def parse(self, raw: Value) -> Value:
        """The typed value, unmarked. Raises ValueError with a message for the user."""
        try:
            return self.verified(self.typed(raw))
        except LimitReached as refusal:
            raise ValueError(refusal.diagnostics[0].message) from None

    def accept(self, given: Value) -> Value:
        """Like `parse`, for a value that may be secret or unknown. The result is marked."""
        if not is_known(given):
            return secret_if(self.secret, given if self.shape in ("json", "list") else UNKNOWN)
        plain = revealed(given)
        value = self.verified(self.typed(plain))
        if self.shape == "json" and isinstance(plain, dict | list):
            return secret_if(self.secret, given)
        return secret_if(self.secret or is_secret(given), value)

    def typed(self, raw: Value) -> Value:
        try:
            return self.convert(raw)
        except ValueError as fault:
            raise ValueError(f"The value {fault}.") from None

    def verified(self, value: Value) -> Value:
        try:
            for holds, demand, description in self.constraints:
                if not holds(value):
                    raise ValueError(f"The value {demand}. {description}".strip())
        except PastLimit as fault:
            raise LimitReached(self.place.error(str(fault))) from None
        return value


def looks_secret(name: str, shape: ParameterShape) -> bool:
    words = _WORD_START.sub("_", name[-200:]).lower()
    return shape not in ("number", "boolean") and bool(_SECRET_NAME.search(words))


def _to_boolean(raw: Value) -> bool:
    word = str(raw).strip().lower()
    if word not in _BOOLEANS:
        raise ValueError("must be true or false")
    return _BOOLEANS[word]


def _to_list(raw: Value) -> list[str]:
    if isinstance(raw, list):
        return [str(item) for item in raw]
    if not isinstance(raw, str):
        raise ValueError(f"must be a list or comma-separated text, not {kind_of(raw)}")
    return raw.split(",") if raw else []


def _to_json(raw: Value) -> Value:
    if not isinstance(raw, str) or not raw:
        return raw
    try:
        value = json.loads(raw, parse_constant=str, parse_float=finite_float)
        survey(value)
    except json.JSONDecodeError as fault:
        raise ValueError(f"must be JSON ({fault.msg}, at character {fault.pos + 1})") from None
    except (RecursionError, ValueError, PastLimit):
        raise ValueError("must be JSON of a usual depth and size, with whole characters") from None
    return value


def to_aws_string(raw: Value) -> str:
    if isinstance(raw, dict | list):
        raise ValueError(f"must be text, not {kind_of(raw)}")
    return "" if raw is None else str(aws_text(raw))


def to_aws_number(raw: Value) -> str:
    """On AWS a number is checked, and then stays the text that it was."""
    text = to_aws_string(raw).strip()
    to_number(text)
    return text


def to_aws_list(raw: Value, item: Callable[[Value], str] = to_aws_string) -> list[str]:
    items = raw if isinstance(raw, list) else to_aws_string(raw).split(",")
    return [item(each).strip() for each in items]


HEAT_CONVERTERS: Final[dict[ParameterShape, Callable[[Value], Value]]] = {
    "string": str,
    "number": to_number,
    "boolean": _to_boolean,
    "list": _to_list,
    "json": _to_json,
}
