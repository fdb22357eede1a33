"""An Ansible inventory, from either of its formats."""

import itertools
import re
import shlex
import string
from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from nodes.machines import entries
from nodes.machines.entries import MOST_MACHINES, Entry, Place
from nodes.machines.formats.openssh import jump_in_command
from nodes.machines.listing import TOO_MANY, GroupEntry, Listing, on_line
from project.errors import Refused

ALL, UNGROUPED = "all", "ungrouped"
MOST_GROUPS = 500
MOST_MENTIONS = 50 * MOST_MACHINES
RANGE = re.compile(r"\[(\d*|[a-zA-Z]):(\d+|[a-zA-Z])(?::(\d+))?\]")
SAME = {f"ansible_ssh_{word}": f"ansible_{word}" for word in ("host", "port", "user")}
ARGUMENTS = ("ansible_ssh_common_args", "ansible_ssh_extra_args", "ansible_ssh_args")
READ = {*SAME.values(), *ARGUMENTS, "ansible_become", "ansible_connection"}
OVER_SSH = ("ssh", "smart", "paramiko", "paramiko_ssh")


class Variable(NamedTuple):
    line: int
    value: Any


Variables = dict[str, Variable]


@dataclass
class _Group:
    children: list[str] = field(default_factory=list)
    variables: Variables = field(default_factory=dict)


@dataclass
class _Host:
    line: int
    groups: set[str] = field(default_factory=set)
    variables: Variables = field(default_factory=dict)


class Inventory:
    def __init__(self) -> None:
        self.listing = Listing()
        self._groups = {ALL: _Group(), UNGROUPED: _Group()}
        self._hosts: dict[str, _Host] = {}
        self._mentions = 0

    def group(self, name: str, parent: str = ALL) -> _Group:
        group = self._groups.setdefault(name, _Group())
        if len(self._groups) > MOST_GROUPS:
            raise Refused(f"One import takes {MOST_GROUPS} groups at most.")
        if parent != ALL and name not in self._groups[parent].children:
            self._groups[parent].children.append(name)
        return group

    def hosts(self, line: int, pattern: str, group: str, variables: Variables) -> None:
        """Raises ValueError."""
        for name in _expanded(pattern):
            place = Place.of_alias(name)
            is_v6 = ":" in place.address
            alias = entries.check_address(place.address) if is_v6 else place.address
            host = self._hosts.setdefault(alias, _Host(line))
            if place.port:
                host.variables["ansible_port"] = Variable(line, place.port)
            if place.user:
                raise ValueError("An inventory gives the user as ansible_user.")
            host.groups.add(group)
            host.variables |= variables
            self._mentions += 1 + len(variables)
            if len(self._hosts) > MOST_MACHINES or self._mentions > MOST_MENTIONS:
                raise Refused(TOO_MANY)

    def usable(self, given: Variables) -> Variables:
        """Without those that cannot be honoured, of which it takes note."""
        kept = {}
        for name, each in given.items():
            name, text = SAME.get(name, name), str(each.value)
            if "$ANSIBLE_VAULT" in text:
                self.listing.note(each.line, f"{name} is left out: it is in Ansible's vault.")
            elif name.lower().startswith("ansible_") and name not in READ:
                self.listing.note(each.line, f"{name} has no effect here.")
            else:
                kept[name] = each
                if "{{" in text and name not in READ:
                    self.listing.note(each.line, f"{name} is kept as text: no template is run.")
        return kept

    def finish(self) -> Listing:
        above, depth = self._ancestry()

        def in_order(names: set[str]) -> list[str]:
            return sorted(names, key=lambda name: (depth[name], name))

        for name, host in self._hosts.items():
            variables: Variables = {}
            for group in in_order(host.groups.union(*(above[each] for each in host.groups))):
                variables |= {k: v for k, v in self._groups[group].variables.items() if k in READ}
            if entry := self._entry(name, host, variables | host.variables):
                entry.groups = in_order(host.groups - {ALL, UNGROUPED})
                self.listing.add(entry)
        self.listing.settings = _settings(self._groups.pop(ALL).variables)
        for variable in _settings(ungrouped := self._groups.pop(UNGROUPED).variables):
            self.listing.note(ungrouped[variable].line, f"{variable} is left out: it has no group.")
        for name, each in self._groups.items():
            holds = [child for child in each.children if child in self._groups]
            self.listing.groups[name] = GroupEntry(holds, _settings(each.variables))
        return self.listing

    def _ancestry(self) -> tuple[dict[str, set[str]], dict[str, int]]:
        parents = {name: {ALL} - {name} for name in self._groups}
        for name, group in self._groups.items():
            for child in group.children:
                parents[child].add(name)
        above: dict[str, set[str]] = {}
        depth: dict[str, int] = defaultdict(int)
        try:
            for name in TopologicalSorter(parents).static_order():
                above[name] = parents[name].union(*(above[each] for each in parents[name]))
                depth[name] = 1 + max((depth[each] for each in parents[name]), default=0)
        except CycleError as error:
            raise Refused(f"These groups make a circle: {' → '.join(error.args[1])}.") from None
        return above, depth

    def _entry(self, name: str, host: _Host, variables: Variables) -> Entry | None:
        def read(variable: str, check: Any, otherwise: Any = None) -> Any:
            if (given := variables.get(variable)) is None or given.value is None:
                return otherwise
            with on_line(given.line):
                if "{{" in str(given.value):
                    raise ValueError(f"{variable} is a template, which Stackyard does not run.")
                return check(str(given.value))

        if (connection := read("ansible_connection", str, "ssh")).split(".")[-1] not in OVER_SSH:
            self.listing.note(host.line, f"{name} is left out: its connection is {connection}.")
            return None
        with on_line(host.line):
            place = Place(
                read("ansible_host", entries.check_address) or entries.check_address(name),
                read("ansible_port", entries.check_port),
                read("ansible_user", entries.check_user, ""),
            )
            entry = Entry(entries.check_name(name.replace(":", "-")), place, host.line)
        entry.sudo = read("ansible_become", lambda text: text.lower() in ("true", "yes", "on", "1"))
        entry.settings = _settings(host.variables)
        for variable in ARGUMENTS:
            jump, others = read(variable, _jump_in, (None, False))
            entry.jump = entry.jump or jump
            if others:
                self.listing.note(variables[variable].line, f"Of {variable}, only a jump is used.")
        return entry


def _settings(variables: Variables) -> dict[str, Any]:
    return {name: each.value for name, each in variables.items() if name not in READ}


def _jump_in(arguments: str) -> tuple[Place | None, bool]:
    """The jump host in ssh's arguments, and whether there are others."""
    words, jump, others = iter(shlex.split(arguments[:4096])), None, False
    for word in words:
        flag, value = word[:2], word[2:] or (next(words, "") if word in ("-o", "-J") else "")
        keyword, rest, *_ = [*re.split(r"\s*[= ]\s*", value, maxsplit=1), ""]
        if flag == "-J" or (flag, keyword.lower()) == ("-o", "proxyjump"):
            jump = entries.parse_jump(value if flag == "-J" else rest)
        elif (flag, keyword.lower()) == ("-o", "proxycommand"):
            jump = entries.parse_jump(jump_in_command(rest))
        else:
            others = True
    return jump, others


def _expanded(pattern: str) -> list[str]:
    """`web[01:03]`, `db-[a:c]`, `node[0:10:5]`."""
    if len(pattern) > 300:
        raise ValueError("This is too long for a host's name.")
    texts = RANGE.split(pattern)
    choices = [[texts[0]]]
    for at in range(1, len(texts), 4):
        choices += [_range(*texts[at : at + 3]), [texts[at + 3]]]
    return [
        "".join(each) for each in itertools.islice(itertools.product(*choices), MOST_MACHINES + 1)
    ]


def _range(first: str, last: str, step: str | None) -> list[str]:
    stride, letters = int(step or 1), string.ascii_letters
    if first.isalpha() != last.isalpha() or not stride:
        raise ValueError(f"[{first}:{last}] is not a range.")
    if last.isalpha():
        found = list(letters[letters.index(first) : letters.index(last) + 1 : stride])
    else:
        numbers = range(int(first or 0), int(last) + 1, stride)[: MOST_MACHINES + 1]
        found = [str(each).zfill(len(first) if first.startswith("0") else 0) for each in numbers]
    if not found:
        raise ValueError(f"The range [{first}:{last}] ends before it begins.")
    return found
