"""Where each value of a file is. This second reading happens only when a finding needs it."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, Final, TypeAlias

import yaml

from project.documents.yaml_values import as_key, short_form_key

Point: TypeAlias = tuple[int, int]
Token: TypeAlias = tuple[str, Point, Any, str | None, str | None]
"""Kind ("{", "[", "end", "scalar" or "alias"), point, content, anchor and tag.
A YAML scalar's content is its event: only a key is worth turning into text."""

_JSON_TOKEN: Final = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[{}\[\]\n]|[^\s,:{}\[\]"]+', re.S)
_JSON_KINDS: Final = {"{": "{", "[": "[", "}": "end", "]": "end"}
_YAML_KINDS: Final = {
    yaml.MappingStartEvent: "{",
    yaml.SequenceStartEvent: "[",
    yaml.MappingEndEvent: "end",
    yaml.SequenceEndEvent: "end",
    yaml.ScalarEvent: "scalar",
    yaml.AliasEvent: "alias",
}

Node: TypeAlias = tuple[Point, "dict[str | int, tuple[Point, Node]] | None"]
"""A value's point and, for a list or map, the point of each key with its node."""


def json_tokens(text: str) -> Iterator[Token]:
    line, line_start = 1, 0
    for match in _JSON_TOKEN.finditer(text):
        word, start = match[0], match.start()
        if word != "\n":
            plain = json.loads(word, strict=False) if "\\" in word else word.strip('"')
            yield _JSON_KINDS.get(word, "scalar"), (line, start - line_start + 1), plain, None, None
        if "\n" in word:
            line, line_start = line + word.count("\n"), start + word.rindex("\n") + 1


def yaml_tokens(text: str) -> Iterator[Token]:
    read: Any = yaml.CSafeLoader(text).get_event
    for event in iter(read, None):
        kind = _YAML_KINDS.get(type(event))
        if kind == "end":
            yield kind, (0, 0), "", None, None
        elif kind:
            point = (event.start_mark.line + 1, event.start_mark.column + 1)
            content = event if kind == "scalar" else ""
            yield kind, point, content, event.anchor, None if kind == "alias" else event.tag


class Outline:
    def __init__(self, tokens: Iterator[Token]) -> None:
        self.duplicates: list[tuple[str, Point, Point]] = []
        """Each repeated key, with its earlier and its later point."""
        self.aliased: dict[Point, Point] = {}
        """For each alias, the point of its anchor."""
        self._tokens = tokens
        self._anchors: dict[str | None, Node] = {}
        self._root = self._node(next(tokens, ("scalar", (1, 1), "", None, None)))

    def find(self, path: Sequence[str | int], *, key: bool) -> Point:
        """The point of a scalar, or of a collection's key. A path that is cut short gives
        the nearest value that is there."""
        key_point, (point, children) = self._root[0], self._root
        for step in path:
            if children is None or step not in children:
                key = False
                break
            key_point, (point, children) = children[step]
        return key_point if key or children is not None else point

    def _node(self, token: Token) -> Node:
        kind, point, _, anchor, tag = token
        if kind == "alias":
            self.aliased[point], children = self._anchors[anchor]
            return point, children
        node: Node = (point, None if kind == "scalar" else self._children(kind))
        if tag and tag.startswith("!"):
            node = (point, {short_form_key(tag): (point, node)})
        if anchor:
            self._anchors[anchor] = node
        return node

    def _children(self, kind: str) -> dict[str | int, tuple[Point, Node]]:
        children: dict[str | int, tuple[Point, Node]] = {}
        merged: dict[str | int, tuple[Point, Node]] = {}
        for token in self._tokens:
            token_kind, point, content, _, _ = token
            if token_kind == "end":
                break
            node = self._node(token)
            if kind == "[":
                children[len(children)] = (point, node)
            elif (text := content if type(content) is str else as_key(content)) == "<<":
                merged.update(_merged(self._node(next(self._tokens))))
            else:
                if text in children:
                    self.duplicates.append((text, children[text][0], point))
                children[text] = (point, self._node(next(self._tokens)))
        return merged | children if merged else children


def _merged(source: Node) -> dict[str | int, tuple[Point, Node]]:
    """Of a list of maps, the earlier win."""
    children = source[1] or {}
    maps = [node for _, node in children.values()] if 0 in children else [source]
    return {key: child for _, each in reversed(maps) for key, child in (each or {}).items()}
