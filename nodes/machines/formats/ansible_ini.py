"""Ansible's INI format, which configparser cannot read."""

import re
import shlex

from nodes.machines.formats.ansible import UNGROUPED, Inventory, Variable, Variables
from nodes.machines.listing import Listing, on_line
from project.documents.literals import python_literal

SECTION = re.compile(r"\[([^:\]\s]+)(?::(\w+))?\]\s*(?:[#;].*)?")
LONGEST_LINE = 16_384


def read(text: str) -> Listing:
    inventory, group, kind = Inventory(), UNGROUPED, "hosts"
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        with on_line(number):
            if line[:1] in "#;":
                continue
            if len(line) > LONGEST_LINE:
                raise ValueError(f"It is longer than {LONGEST_LINE:,} characters.")
            if section := SECTION.fullmatch(line):
                group, kind = section[1], section[2] or "hosts"
                if kind not in ("hosts", "vars", "children"):
                    raise ValueError(f'A section holds hosts, vars or children, not "{kind}".')
                inventory.group(group)
            elif kind == "vars":
                inventory.group(group).variables |= inventory.usable(_variables(number, [line]))
            elif kind == "children":
                inventory.group(line.partition("#")[0].strip(), parent=group)
            else:
                pattern, *pairs = shlex.split(line, comments=True)
                inventory.hosts(number, pattern, group, inventory.usable(_variables(number, pairs)))
    return inventory.finish()


def _variables(number: int, pairs: list[str]) -> Variables:
    split = [pair.partition("=") for pair in pairs]
    if not all(name and equals for name, equals, _ in split):
        raise ValueError("A variable is written as NAME=VALUE.")
    texts = {name.strip(): value.strip() for name, _, value in split}
    return {name: Variable(number, python_literal(text, text)) for name, text in texts.items()}
