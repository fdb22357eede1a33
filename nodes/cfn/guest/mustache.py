"""Mustache templates, without partials and changed delimiters."""

import html
import re
from typing import Any

from .common import Fault

TAG = re.compile(
    r"^[ \t]*\{\{([#^/!])((?:(?!\}\}).)*)\}\}[ \t]*(?:\r?\n|\Z)"  # Alone, it takes its line along.
    r"|\{\{(\{)(.*?)\}\}\}"
    r"|\{\{([#^/!&>=]?)(.*?)\}\}",
    re.MULTILINE | re.DOTALL,
)


def render(template: str, context: Any) -> str:
    return _fill(_parse(template), [context])


def _parse(template: str) -> "list[Any]":
    """Texts, and tags as (sign, name, what a section holds)."""
    sections: list[Any] = [(None, [])]
    at = 0
    for tag in TAG.finditer(template):
        sign, name = (group.strip() for group in tag.groups() if group is not None)
        inner: list[Any] = []
        sections[-1][1].extend([template[at : tag.start()], (sign, name, inner)])
        at = tag.end()
        if sign in (">", "="):
            raise Fault("Mustache's partials and changed delimiters are not supported.")
        if sign in ("#", "^"):
            sections.append((name, inner))
        elif sign == "/" and sections.pop()[0] != name:
            raise Fault(f'The Mustache section "{name}" is closed, but is not the open one.')
    if len(sections) > 1:
        raise Fault(f'The Mustache section "{sections[-1][0]}" is not closed.')
    return [*sections[0][1], template[at:]]


def _fill(pieces: "list[Any]", contexts: "list[Any]") -> str:
    return "".join(each if isinstance(each, str) else _tag(each, contexts) for each in pieces)


def _tag(tag: Any, contexts: "list[Any]") -> str:
    sign, name, inner = tag
    value = None if sign in ("!", "/") else _look_up(name, contexts)
    if sign == "#":
        items = value if isinstance(value, list) else [value] if value else []
        return "".join(_fill(inner, [item, *contexts]) for item in items)
    if sign == "^":
        return "" if value else _fill(inner, contexts)
    text = "" if value is None else str(value)
    return text if sign else html.escape(text)


def _look_up(name: str, contexts: "list[Any]") -> Any:
    if name == ".":
        return contexts[0]
    keys = name.split(".")
    value = next((each for each in contexts if isinstance(each, dict) and keys[0] in each), None)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
