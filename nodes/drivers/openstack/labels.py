"""What Stackyard writes on things: the marker, the template's tags, and notes to itself.

A note keeps what a later call must know and OpenStack has no field for. Tags and notes share
Nova's and Cinder's metadata, and Neutron's tags in the form key=value.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Final

from nodes.drivers.contract import Marker, Objection
from nodes.drivers.openstack.api import Collection, Row

NOTE: Final = "stackyard:"
LONGEST: Final = 255
_STAMP: Final = re.compile(r" ?\[stackyard:([0-9a-f]{32})( unfinished)?\]$")
ROOM: Final = LONGEST - len(" [stackyard: unfinished]") - 32
"""What a marker leaves of a name or a description."""


def stamped(text: str, attempt: str | None, *, unfinished: bool = False) -> str:
    if not attempt:
        return text
    stamp = f"[stackyard:{attempt}{' unfinished' if unfinished else ''}]"
    return f"{text[:ROOM]} {stamp}" if text else stamp


def attempt_of(text: str | None) -> str | None:
    found = _STAMP.search(text or "")
    return found[1] if found else None


def is_unfinished(text: str | None) -> bool:
    found = _STAMP.search(text or "")
    return bool(found and found[2])


def unstamped(row: Row, field: str) -> dict[str, str]:
    """For `actual`. Text that may have been cut is left out."""
    text = _STAMP.sub("", row[field] or "")
    return {} if len(text) == ROOM else {field: text}


def part_of(whole: str) -> str:
    """The description of a thing that was made for another, and goes with it."""
    return f"[stackyard:part-of:{whole}]"


def is_stackyards(row: Row) -> bool:
    return "[stackyard:" in (row.get("description") or "")


def marked(collection: Collection, marker: Marker) -> Row | None:
    """Neutron filters on whole descriptions only, and these may start with the template's."""
    for row in collection.own(fields=["id", "description"]):
        if attempt_of(row["description"]) == marker.attempt:
            return collection.find(row["id"])
    return None


def joined(tags: Mapping[str, str], notes: Mapping[str, str]) -> dict[str, str]:
    return {**tags, **{NOTE + key: value for key, value in notes.items()}}


def _pairs(row: Row) -> Mapping[str, str]:
    if "metadata" in row:
        return dict(row["metadata"])
    return dict(tag.split("=", 1) for tag in row.get("tags", ()) if "=" in tag)


def tags_of(row: Row) -> dict[str, str]:
    return {key: value for key, value in _pairs(row).items() if not key.startswith(NOTE)}


def notes_of(row: Row) -> dict[str, str]:
    return {k.removeprefix(NOTE): v for k, v in _pairs(row).items() if k.startswith(NOTE)}


def label(
    collection: Collection, row: Row, tags: Mapping[str, str], notes: Mapping[str, str]
) -> None:
    """Sets a Neutron row's tags and notes. A tag of one word is somebody else's, and stays."""
    present = row.get("tags", [])
    wanted = [f"{key}={value}" for key, value in joined(tags, notes).items()]
    wanted += [tag for tag in present if "=" not in tag]
    if set(wanted) != set(present):
        row["tags"] = collection.call("PUT", row["id"], "tags", body={"tags": wanted})["tags"]


def add_notes(collection: Collection, row: Row, **notes: str) -> None:
    label(collection, row, tags_of(row), notes_of(row) | notes)


def neutron_objections(tags: Mapping[str, str]) -> Iterator[Objection]:
    for key, value in tags.items():
        if "=" in key or key.startswith(NOTE) or len(key + value) >= LONGEST:
            reason = f'Neutron cannot keep the tag "{key}" as key=value in {LONGEST} characters.'
            yield Objection("tags", reason)


def metadata_objections(tags: Mapping[str, str]) -> Iterator[Objection]:
    for key, value in tags.items():
        if key.startswith(NOTE):
            yield Objection("tags", f'Keys that start with "{NOTE}" are Stackyard\'s own.')
        elif max(len(key), len(value)) > LONGEST:
            yield Objection("tags", f'"{key}" and its value may each have {LONGEST} characters.')
