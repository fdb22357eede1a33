"""Settings and definitions as YAML, in which the marks are tags."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import yaml

from nodes.groups import marks
from nodes.groups.marks import Path, Tree
from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity
from project.documents.document import Document, decode
from project.documents.limits import MEGABYTE
from project.documents.yaml_values import short_form_key
from project.errors import Refused

UNSAFE = "!unsafe"
"""Ansible's tag for text that is no template."""

_TAGS = {short_form_key(tag): tag for tag in (marks.SECRET, marks.PLAIN)}
_SCALAR = re.compile(r"[-+.\w:]*[.\w]")


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str, tag: str = "tag:yaml.org,2002:str") -> yaml.Node:
        return self.represent_scalar(tag, text, "|" if "\n" in text else None)

    def represent_map(self, items: Tree) -> yaml.Node:
        for tag in (marks.SECRET, marks.PLAIN, UNSAFE):
            if len(items) == 1 and isinstance(items.get(tag), str):
                return self.represent_text(items[tag], tag)
        return self.represent_dict(items)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(dict, _Dumper.represent_map)


def write(tree: Tree) -> str:
    """The same values always give the same text."""
    return yaml.dump(tree, Dumper=_Dumper, allow_unicode=True, width=10_000) if tree else ""


def check_size(size: int) -> None:
    if size > MEGABYTE:
        raise Refused("The settings are larger than the limit of 1 MB for a layer.")


def read_layer(file: str, data: bytes, is_text: Callable[[Path], bool] | None = None) -> Tree:
    check_size(len(data))
    return read(file, data, is_text=is_text)


def read(
    file: str,
    data: bytes,
    layers_under: str | None = None,
    is_text: Callable[[Path], bool] | None = None,
) -> Tree:
    """Raises Refusal. The settings are the whole file, or what is under each key of that name.

    Where `is_text` says so, keys, whole numbers and words such as `no` are taken as typed.
    """
    document = Document(file, data)
    for twice in document.warnings:
        raise _refusal(twice.position, twice.message.removesuffix(" This later value wins."))
    if document.first_short_form:
        _check_tags(file, decode(file, data))

    def name(key: str, path: Path) -> str:
        if is_text and is_text(path):
            key = _as_typed(document.written_at(path, on_key=True), key) or key
        return _TAGS.get(key, key)

    def convert(value: Any, path: Path) -> Any:
        if isinstance(value, dict):
            return {name(k, (*path, k)): convert(item, (*path, k)) for k, item in value.items()}
        if isinstance(value, list):
            return [convert(item, (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) and (
            marks.looks_secret(_below(layers_under, path), value)
            or (isinstance(value, int) and is_text and is_text(path))
        ):
            return _as_typed(document.written_at(path, on_key=False), json.dumps(value)) or value
        return value

    tree = convert({} if document.data is None else document.data, ())
    if not marks.is_map(tree):
        raise _refusal(Position(file), "This must be a map, with lines such as `name: value`.")
    return dict(tree)


def _below(key: str | None, path: Path) -> Path:
    if key is None:
        return path
    return path[path.index(key) + 1 :] if key in path else ()


def _as_typed(written: str, read_as: str) -> str | None:
    """YAML reads the password 0123 as 83, and nobody would ever see that.

    A merged value may have only its map's position, so the word there must read the same.
    """
    if typed := _SCALAR.match(written):
        word = typed[0]
        with suppress(Refusal):
            if word == read_as or json.dumps(Document("", f"[{word}]".encode()).data[0]) == read_as:
                return word
    return None


def _check_tags(file: str, text: str) -> None:
    events: Iterable[Any] = yaml.parse(text, yaml.CSafeLoader)
    for event in events:
        tag = getattr(event, "tag", None) or ""
        if tag.startswith("!") and tag not in ("!", *_TAGS.values()):
            at = Position(file, event.start_mark.line + 1, event.start_mark.column + 1)
            # It is not quoted back, since it may be a password that starts with "!".
            raise _refusal(
                at, 'The only tags are !secret and !plain. Quote text that starts with "!".'
            )


def _refusal(position: Position, message: str) -> Refusal:
    return Refusal(Diagnostic(Severity.ERROR, position, message))
