"""An OpenSSH client's config, as ssh_config(5) describes it: the first value of each word wins."""

import re
import shlex
from collections import defaultdict
from typing import NamedTuple

from nodes.machines.entries import (
    Entry,
    Place,
    check_address,
    check_name,
    check_port,
    check_user,
    parse_jump,
)
from nodes.machines.known_hosts import matches
from nodes.machines.listing import Listing, on_line
from project.errors import Refused

MOST_WILDCARDS = 200
READ = {"hostname", "user", "port", "hostkeyalias", "proxyjump", "proxycommand"}
NO_FILES = "names a file, which Stackyard does not read"
WHY = {
    "include": f"{NO_FILES}. Paste what it holds.",
    "identityfile": f"{NO_FILES}. The key that you give is used.",
    "certificatefile": f"{NO_FILES}. The certificate that you give is used.",
    "match": "is not evaluated, so its block has no effect.",
}


class Said(NamedTuple):
    line: int
    keyword: str
    value: str


class Block(NamedTuple):
    line: int
    patterns: list[str]
    said: dict[str, Said]


def jump_in_command(command: str) -> str:
    """The jump host of `ssh -W %h:%p HOST`, which is the only ProxyCommand that needs no shell."""
    words = [each for each in shlex.split(command) if each not in ("-q", "-W", "%h:%p", "[%h]:%p")]
    if len(words) == 2 and words[0] == "ssh" and "-W" in command:
        return words[1]
    if command.lower() == "none":
        return command
    raise ValueError("Stackyard runs no ProxyCommand. Name a jump host with ProxyJump.")


def read(text: str) -> Listing:
    listing = Listing()
    config = _Config(_blocks(text, listing))
    for alias, blocks in config.named.items():
        said = config.about(alias)
        with on_line(blocks[0].line):
            entry = Entry(check_name(alias), config.place(Place(alias)), blocks[0].line)
        entry.jump = config.jump(alias)
        if "hostkeyalias" in said:
            entry.key_alias = said["hostkeyalias"].value.lower()
        listing.add(entry)
    return listing


def _blocks(text: str, listing: Listing) -> list[Block]:
    blocks = [Block(0, ["*"], {})]
    for number, line in enumerate(text.split("\n"), 1):
        if not (found := re.match(r"\s*([^\s=#]+)\s*=?(.*)", line)):
            continue
        keyword, rest = found[1].lower(), found[2].strip()
        with on_line(number):
            if keyword not in (*READ, "host"):
                listing.note(number, f"{found[1][:50]} {WHY.get(keyword, 'has no effect here.')}")
            elif not (words := [rest] if keyword == "proxycommand" else _words(rest)):
                raise ValueError(f"{found[1]} has no value.")
        if keyword in ("host", "match"):
            blocks.append(Block(number, words if keyword == "host" else [], {}))
        elif keyword in READ:
            slot = "proxy" if keyword.startswith("proxy") else keyword
            blocks[-1].said.setdefault(slot, Said(number, keyword, words[0]))
    return blocks


def _words(text: str) -> list[str]:
    if len(text) > 4096:
        raise ValueError("It is longer than 4,096 characters.")
    return shlex.split(text, comments=True)


class _Config:
    def __init__(self, blocks: list[Block]) -> None:
        self.named: dict[str, list[Block]] = defaultdict(list)
        self._wild: list[Block] = []
        self._known: dict[str, dict[str, Said]] = {}
        for block in blocks:
            plain = [each for each in block.patterns if not re.search(r"[*?!]", each)]
            self._wild += [block] * (len(plain) < len(block.patterns))
            for alias in plain:
                self.named[alias].append(block)
        if sum(len(block.patterns) for block in self._wild) > MOST_WILDCARDS:
            raise Refused(f"The config has over {MOST_WILDCARDS} patterns.")

    def about(self, alias: str) -> dict[str, Said]:
        if alias not in self._known:
            blocks = sorted([*self.named.get(alias, ()), *self._wild], key=lambda b: -b.line)
            fitting = (block for block in blocks if matches(alias, block.patterns))
            self._known[alias] = {k: said for each in fitting for k, said in each.said.items()}
        return self._known[alias]

    def place(self, asked: Place) -> Place:
        """What is said outright, as in `ProxyJump user@alias:port`, beats the config."""
        alias = asked.address
        address, port, user = (self.about(alias).get(k) for k in ("hostname", "port", "user"))
        with on_line(address.line if address else 0):
            where = check_address(address.value.replace("%h", alias) if address else alias)
        with on_line(port.line if port else 0):
            number = asked.port or (check_port(port.value) if port else None)
        with on_line(user.line if user else 0):
            return Place(where, number, asked.user or check_user(user.value if user else ""))

    def jump(self, alias: str, *, is_a_jump: bool = False) -> Place | None:
        if not (said := self.about(alias).get("proxy")):
            return None
        with on_line(said.line):
            text = said.value if said.keyword == "proxyjump" else jump_in_command(said.value)
            if not (via := parse_jump(text, Place.of_alias)):
                return None
            if via.address == alias:  # As `Host *` says it of the jump host too.
                return None
            if is_a_jump or self.jump(via.address, is_a_jump=True):
                raise ValueError("Stackyard goes through one jump host, and this makes a chain.")
            if "hostname" not in self.about(via.address):
                check_address(via.address)  # Here, so that a fault has this line.
        return self.place(via)
