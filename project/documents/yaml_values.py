"""Builds JSON values straight from libyaml's events, with YAML 1.1's meaning of scalars."""

import json
import math
from typing import Any, Final

import yaml
from yaml.events import AliasEvent, MappingStartEvent, ScalarEvent, SequenceStartEvent

from project.documents import limits

_CORE: Final = "tag:yaml.org,2002:"
_RESOLVER: Final = yaml.resolver.Resolver()
_CONSTRUCTOR: Final = yaml.constructor.SafeConstructor()
_TYPED: Final = {_CORE + name for name in ("null", "bool", "int", "float")}
_TEXT: Final = {"!", *(_CORE + name for name in ("str", "timestamp", "merge", "value", "binary"))}
_COLLECTIONS: Final = {"!", *(_CORE + name for name in ("map", "seq", "set", "omap", "pairs"))}
_MAY_BE_TYPED: Final = frozenset(["", *"yYnNtTfFoO~-+.0123456789"])
_LONGEST_NUMBER: Final = 1000


class YamlFault(Exception):
    def __init__(self, message: str, mark: Any) -> None:
        super().__init__(message)
        self.line: int = mark.line + 1 if mark else 1
        self.column: int = mark.column + 1 if mark else 1


def short_form_key(tag: str) -> str:
    """The key that a tag such as !Sub stands for."""
    return tag[1:] if tag in ("!Ref", "!Condition") else f"Fn::{tag[1:]}"


class YamlBuilder:
    def __init__(self, text: str) -> None:
        self.has_duplicates = False
        self.first_short_form: Any = None
        self._next: Any = yaml.CSafeLoader(text).get_event
        self._plain: dict[str, Any] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self.count = 0
        self.has_aliases = False

    def build(self) -> Any:
        self._next()
        if isinstance(self._next(), yaml.StreamEndEvent):
            return None
        value = self._value(self._next(), 0)
        self._next()
        while not isinstance(event := self._next(), yaml.StreamEndEvent):
            if self._value(self._next(), 0) is not None:
                raise YamlFault("The file holds a second YAML document.", event.start_mark)
            self._next()
        return value

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        before = self.count
        self.count += 1
        if before > limits.VALUES:
            raise YamlFault(limits.TOO_MANY_VALUES, event.start_mark)
        if kind is ScalarEvent:
            value = event.value
            if event.tag is None and event.implicit[0] and value[:1] in _MAY_BE_TYPED:
                value = self._plain_scalar(value)
        elif kind is AliasEvent:
            return self._alias(event)
        elif depth >= limits.DEPTH:
            raise YamlFault(limits.TOO_DEEP, event.start_mark)
        elif kind is MappingStartEvent:
            value = self._mapping(depth + 1)
        else:
            value = self._sequence(depth + 1)
        if event.tag is not None:
            value = self._tagged(event, value)
        if event.anchor is not None:
            self._anchors[event.anchor] = (value, self.count - before)
        return value

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth))
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        items: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        read, value_of = self._next, self._value
        while type(event := read()) is not yaml.MappingEndEvent:
            key = value_of(event, depth)
            if type(key) is not str:
                key = _key_text(key, event)
            if key == "<<" and type(event) is ScalarEvent and event.implicit[0]:
                merged.update(_merged(value_of(read(), depth), event))
                continue
            if key in items:
                self.has_duplicates = True
            items[key] = value_of(read(), depth)
        return merged | items if merged else items

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            message = f'No complete value before this line has the anchor "&{event.anchor}".'
            raise YamlFault(message, event.start_mark)
        value, count = self._anchors[event.anchor]
        self.has_aliases = True
        self.count += count
        if self.count > limits.VALUES:
            message = f"{limits.TOO_MANY_VALUES} Each alias counts as all that it stands for."
            raise YamlFault(message, event.start_mark)
        return value

    def _plain_scalar(self, text: str) -> Any:
        if text.isdigit() and text.isascii() and text[0] != "0" and len(text) < 20:
            return int(text)
        if text not in self._plain:
            self._plain[text] = _unquoted(text)
        return self._plain[text]

    def _tagged(self, event: Any, value: Any) -> Any:
        tag = event.tag
        is_collection = isinstance(event, MappingStartEvent | SequenceStartEvent)
        if tag in (_COLLECTIONS if is_collection else _TEXT):
            return value
        if tag.startswith("!"):
            self.first_short_form = self.first_short_form or event.start_mark
            return {short_form_key(tag): value}
        readable = tag in _TYPED and not is_collection and len(value) <= _LONGEST_NUMBER
        if readable and (typed := _typed(tag, value)) is not NotImplemented:
            return typed
        message = f'This value cannot be read as "{tag.replace(_CORE, "!!")}".'
        raise YamlFault(message, event.start_mark)


def as_key(event: Any) -> str:
    """The key that a scalar makes: `no` makes "false", and `0x10` makes "16"."""
    may_be_typed = event.tag is None and event.implicit[0] and event.value[:1] in _MAY_BE_TYPED
    value = _unquoted(event.value) if may_be_typed else event.value
    return value if isinstance(value, str) else _key_text(value, event)


def _unquoted(text: str) -> Any:
    if len(text) <= _LONGEST_NUMBER:
        tag = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False))
        if tag in _TYPED and (value := _typed(tag, text)) is not NotImplemented:
            return value
    return text


def _typed(tag: str, text: str) -> Any:
    try:
        value = _CONSTRUCTOR.yaml_constructors[tag](_CONSTRUCTOR, yaml.ScalarNode(tag, text))
    except (ValueError, LookupError, OverflowError):
        return NotImplemented
    # JSON has no infinity and no NaN, so those stay text.
    return text if isinstance(value, float) and not math.isfinite(value) else value


def _key_text(key: Any, event: Any) -> str:
    if isinstance(key, dict | list):
        message = "A key must be text, not a list, map or function. Are quotes missing?"
        raise YamlFault(message, event.start_mark)
    return json.dumps(key)


def _merged(source: Any, event: Any) -> dict[str, Any]:
    maps = source if isinstance(source, list) else [source]
    if not all(isinstance(item, dict) for item in maps):
        raise YamlFault('"<<" takes a map or a list of maps.', event.start_mark)
    return {key: value for item in reversed(maps) for key, value in item.items()}
