"""Ansible's YAML format, and so its JSON."""

from typing import Any

from nodes.machines.formats.ansible import ALL, Inventory, Variable, Variables
from nodes.machines.listing import Listing, on_line
from project.documents.diagnostics import Refusal
from project.documents.document import Document, Place
from project.errors import Refused


def read(text: str) -> Listing:
    try:
        document = Document("inventory", text.encode(errors="replace"))
    except Refusal as refusal:
        fault = refusal.diagnostics[0]
        raise Refused(f"Line {fault.position.line}: {fault.message}") from None
    inventory = Inventory()
    for warning in document.warnings:
        inventory.listing.note(warning.position.line, warning.message)
    if isinstance(document.data, dict) and "plugin" in document.data:
        raise Refused("This is a plugin's config. Paste what `ansible-inventory --list -y` prints.")
    _groups(inventory, document.data, document.root, ALL)
    return inventory.finish()


def _map(data: Any, place: Place) -> dict[str, Any]:
    if isinstance(data, str) and place.path[-1:] in (("hosts",), ("children",)):
        return {data: None}
    if not isinstance(data, dict | None):
        raise Refused(f"Line {place.position.line}: An inventory has a map here.")
    return data or {}


def _variables(inventory: Inventory, data: Any, place: Place) -> Variables:
    given = _map(data, place).items()
    return inventory.usable({k: Variable(place.key(k).position.line, v) for k, v in given})


def _groups(inventory: Inventory, data: Any, above: Place, parent: str) -> None:
    for name, content in _map(data, above).items():
        group, place = inventory.group(name, parent), above / name
        for key, value in _map(content, place).items():
            if key == "vars":
                group.variables |= _variables(inventory, value, place / key)
            elif key == "children":
                _groups(inventory, value, place / key, name)
            elif key == "hosts":
                _hosts(inventory, value, place / key, name)
            else:
                words = f'"{key}" is left out: a group has hosts, vars and children.'
                inventory.listing.note(place.key(key).position.line, words)


def _hosts(inventory: Inventory, data: Any, place: Place, group: str) -> None:
    for pattern, given in _map(data, place).items():
        with on_line(line := place.key(pattern).position.line):
            inventory.hosts(line, pattern, group, _variables(inventory, given, place / pattern))
