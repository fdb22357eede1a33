"""Reads a flavor file: YAML or JSON, by name or as a list, or CSV."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Final, NamedTuple

import yaml
from django.core.exceptions import ValidationError

from nodes.flavors import sheets
from nodes.flavors.entries import READERS, WHEN_EMPTY, Entry, field_named, value_of
from project.documents.diagnostics import Diagnostic, Findings, Position, Refusal, Severity
from project.documents.document import Document, Place, decode

_CORE: Final = "tag:yaml.org,2002:"
MOST_FLAVORS: Final = 5_000
SHAPE: Final = "A flavor file maps names to fields, as in: small: {ram: 2048, vcpus: 1, disk: 10}"


class Row(NamedTuple):
    cells: Any
    where: Callable[[str], Position]
    """Of one cell, or of the row for any other word."""
    name: str | None = None


class TextLoader(yaml.CSafeLoader):
    """Keeps an id such as 042, or a property such as 1.10 or "no", as it was written."""


for _tag, _made in {
    **dict.fromkeys(("int", "float", "bool", "timestamp", "value", "binary"), "str"),
    "set": "map",
    "omap": "seq",
    "pairs": "seq",
}.items():
    _loader: Any = TextLoader
    _loader.add_constructor(_CORE + _tag, _loader.yaml_constructors[_CORE + _made])


def read(file: str, content: bytes) -> list[Entry]:
    """Raises Refusal, with all that is wrong."""
    findings, entries = Findings(), list[Entry]()
    taken = set[tuple[str, str]]()
    for number, row in enumerate(_rows(file, content)):
        if number == MOST_FLAVORS:
            message = f"The file has more than the limit of {MOST_FLAVORS:,} flavors."
            raise Refusal(_error(Position(file), message))
        fields = _fields(row, findings)
        if fields.get("id") == "auto":  # The OpenStack client's word for "make one up".
            del fields["id"]
        for key in ("name", "id"):
            if key in fields and (key, fields[key]) in taken:
                findings.add(_error(row.where(key), f'The {key} "{fields[key]}" is there twice.'))
            taken.add((key, fields.get(key, "")))
        name, ensure = fields.pop("name", ""), fields.pop("ensure", "present")
        entries.append(Entry(name=name, ensure=ensure, fields=fields))
    if not entries:
        findings.add(_error(Position(file), f"The file has no flavors. {SHAPE}"))
    if findings.diagnostics:
        raise Refusal(*findings.diagnostics)
    return entries


def _rows(file: str, content: bytes) -> Iterator[Row]:
    text = decode(file, content)
    is_bracketed = text.lstrip().startswith(("{", "["))
    if not is_bracketed and (header := sheets.header_in(text)):
        for line, cells in sheets.rows(file, text, *header):
            yield Row(cells, partial(_on_line, Position(file, line)))
        return
    document = Document(file, content)
    if twice := document.warnings:
        raise Refusal(*(_error(x.position, x.message.partition(" This")[0]) for x in twice[:50]))
    try:
        data = _as_written(text)
    except yaml.YAMLError as fault:
        raise Refusal(document.root.error(f"This is not plain YAML: {fault}")) from None
    if isinstance(data, dict):
        for name, cells in data.items():
            yield Row(cells or {}, partial(_in, document.root / str(name)), name or "")
    elif isinstance(data, list):
        for number, cells in enumerate(data):
            yield Row(cells, partial(_in, document.root / number))
    elif data is not None:
        raise Refusal(document.root.error(f"{SHAPE}. A CSV file needs the columns Name and RAM."))


def _as_written(text: str) -> Any:
    with suppress(json.JSONDecodeError):  # Not all JSON is YAML.
        return json.loads(text, parse_int=str, parse_float=str, strict=False)
    return yaml.load(text, TextLoader)


def _on_line(position: Position, _: str) -> Position:
    return position


def _in(place: Place, word: str) -> Position:
    return place.key(word).position


def _fields(row: Row, findings: Findings) -> dict[str, Any]:
    if not isinstance(row.cells, dict):
        findings.add(_error(row.where(""), SHAPE))
        return {}
    fields, seen = dict[str, Any](), set[str]()
    cells = [(str(word), given) for word, given in row.cells.items()]
    for word, given in cells if row.name is None else [("name", row.name), *cells]:
        field, fault = field_named(word), ""
        is_empty = given is None or (isinstance(given, str) and not given.strip())
        if field not in READERS:
            fault = f'A flavor has no field "{word[:60]}".{findings.suggest(word, READERS)}'
        elif field in seen and given != row.name:
            fault = f"{field} is given twice."
        elif is_empty and field in WHEN_EMPTY:
            fields[field] = WHEN_EMPTY[field]
        elif is_empty:
            continue
        else:
            try:
                fields[field] = value_of(field, given)
            except ValidationError as error:
                fault = f"{field}: {' '.join(error.messages)}"
        seen.add(field)
        if fault:
            findings.add(_error(row.where(word), fault))
    if "name" not in seen:
        findings.add(_error(row.where(""), "This flavor has no name."))
    return fields


def _error(position: Position, message: str) -> Diagnostic:
    return Diagnostic(Severity.ERROR, position, message)
