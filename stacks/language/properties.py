"""Checks values against a schema, converts them, and fills in the defaults."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Final

from project.documents.diagnostics import MOST_SHOWN, Diagnostic, Findings
from project.documents.document import Path, Place
from stacks.language.scalars import aws_text, to_number
from stacks.language.schema import Property, Shape
from stacks.language.values import (
    UNKNOWN,
    Secret,
    Value,
    opened,
    secret_if,
    shown,
    unmarked,
)

_EMPTY: Final[dict[Shape, type]] = {
    "string": str, "integer": int, "number": int, "boolean": bool, "list": list, "map": dict,
}  # fmt: skip
_WORDS: Final = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "list": "a list",
    "map": "a map",
}


def to_shape(shape: Shape, value: Value, *, aws: bool = False) -> Value:
    """Converts as Heat or AWS does for a property. Raises ValueError, with words that end the
    sentence "The property …" and do not hold the value."""
    plain, secret = unmarked(value)
    if shape == "any" or plain is UNKNOWN:
        return value
    try:
        return secret_if(
            secret, _EMPTY[shape]() if plain is None else _converted(shape, plain, aws)
        )
    except (ValueError, OverflowError):
        raise ValueError(f"must be {_WORDS[shape]}, not {shown(value)}") from None


def _converted(shape: Shape, value: Value, aws: bool) -> Value:
    kind = type(value)
    if kind is _EMPTY[shape]:
        return value
    if shape == "string" and (kind in (int, bool) or (aws and kind is float)):
        return aws_text(value) if aws else str(value)
    if shape == "number":
        return to_number(value)
    if shape == "integer" and kind in (str, float, bool) and not (aws and to_number(value) % 1):
        return int(to_number(value) if aws else value)
    if shape == "boolean" and kind is str and value.lower() in ("true", "false"):
        return value.lower() == "true"
    raise ValueError


def opened_within(value: Value, known: Collection[str]) -> Value:
    """Opens a map. Raises ValueError for a secret one with other keys, which must not show."""
    plain, secret = unmarked(value)
    if secret and isinstance(plain, dict) and any(key not in known for key in plain):
        raise ValueError(f"The secret map may only have these keys: {', '.join(known) or 'none'}.")
    return opened(value)


@dataclass(slots=True)
class Conformer:
    """Goes on after a fault, with UNKNOWN in place of the faulty value."""

    place: Place
    type_name: str
    aws: bool
    findings: Findings
    faults: list[Diagnostic]
    notes: list[str] = field(default_factory=list)

    def keys(
        self, given: dict[str, Value], known: Mapping[str, Property], path: Path = ()
    ) -> dict[str, Value]:
        result = {}
        for key, value in given.items():
            rule = known.get(key)
            if rule is None:
                self._no_such(key, known, path)
            elif value is not None or rule.shape == "any":
                result[key] = self._given(value, rule, (*path, key))
            elif rule.required and not self.aws:
                result[key] = self._value(None, rule, (*path, key))  # In Heat, null is empty.
        for key, rule in known.items():
            if key in result:
                continue
            if rule.default is not None:
                result[key] = self._value(rule.default, rule, (*path, key))
            elif rule.required:
                owner = _dotted(path) if path else self.type_name
                self.faults.append(self._at(path).error(f'{owner} needs the property "{key}".'))
        return result

    def _no_such(self, key: str, known: Collection[str], path: Path) -> None:
        if len(self.faults) <= MOST_SHOWN:
            owner = _dotted(path) if path else self.type_name
            message = f'{owner} has no property "{key}".{self.findings.suggest(key, known)}'
            self.faults.append(self._at(path).key(key).error(message))

    def _given(self, value: Value, rule: Property, path: Path) -> Value:
        value = self._value(value, rule, path)
        if (rule.unsupported or rule.harmless) and value not in (None, "", [], {}, rule.default):
            if rule.harmless:
                self.notes.append(f"{_dotted(path)}: {rule.harmless}")
            else:
                message = (
                    f"{_dotted(path)} of {self.type_name} is not supported: {rule.unsupported}"
                )
                self.faults.append(self._at(path[:-1]).key(path[-1]).unsupported(message))
        return value

    def _value(self, value: Value, rule: Property, path: Path) -> Value:
        if rule.shape == "list" and isinstance(unmarked(value)[0], str) and (self.aws or rule.item):
            value = [value]
        try:
            value = to_shape(rule.shape, value, aws=self.aws)
            if rule.choices or rule.minimum is not None or rule.maximum is not None:
                _check_bounds(value, rule)
        except ValueError as fault:
            hint = (
                self.findings.suggest(value, [*map(str, rule.choices)])
                if type(value) is str
                else ""
            )
            self.faults.append(self._at(path).error(f"{_dotted(path)} {fault}.{hint}"))
            return UNKNOWN
        if rule.keys is not None or rule.item:
            value = self._parts(value, rule, path)
        return secret_if(rule.secret, value)

    def _parts(self, value: Value, rule: Property, path: Path) -> Value:
        plain, secret = unmarked(value)
        if secret and isinstance(plain, dict) and rule.item:  # Its keys may be secret too.
            return Secret(
                {key: self._value(Secret(each), rule.item, path) for key, each in plain.items()}
            )
        try:
            value = opened_within(value, rule.keys or ())
        except ValueError as fault:
            self.faults.append(self._at(path).error(str(fault)))
            return UNKNOWN
        if isinstance(value, dict) and rule.keys is not None:
            return self.keys(value, rule.keys, path)
        if isinstance(value, dict) and rule.item:
            return {key: self._value(item, rule.item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list) and rule.item:
            return [
                self._value(item, rule.item, (*path, index)) for index, item in enumerate(value)
            ]
        return value

    def _at(self, path: Path) -> Place:
        return Place(self.place.document, (*self.place.path, *path))


def _check_bounds(value: Value, rule: Property) -> None:
    plain = unmarked(value)[0]
    if plain is UNKNOWN:
        return
    if rule.choices and plain not in rule.choices:
        raise ValueError(
            f"must be one of {', '.join(map(shown, rule.choices))}, not {shown(value)}"
        )
    sized = isinstance(plain, str | list | dict)
    size, verb = (len(plain), "have a length of") if sized else (plain, "be")
    if rule.minimum is not None and size < rule.minimum:
        raise ValueError(f"must {verb} at least {rule.minimum}")
    if rule.maximum is not None and size > rule.maximum:
        raise ValueError(f"must {verb} at most {rule.maximum}")


def _dotted(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:]
