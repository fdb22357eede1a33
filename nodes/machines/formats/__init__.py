"""Reads lists of machines. No reader opens a file, runs a command or looks a name up."""

import re
from collections.abc import Callable
from typing import Final, Literal, TypeAlias

from nodes.machines.entries import MOST_CHARACTERS
from nodes.machines.formats import ansible_ini, ansible_yaml, openssh, plain
from nodes.machines.listing import Listing
from project.errors import Refused

Format: TypeAlias = Literal["auto", "list", "ssh-config", "ini", "yaml"]

READERS: Final[dict[str, Callable[[str], Listing]]] = {
    "list": plain.read,
    "ssh-config": openssh.read,
    "ini": ansible_ini.read,
    "yaml": ansible_yaml.read,
}
SIGNS: Final = {
    "yaml": r"\A(---|\{|plugin: |[\w.'\"-]+:( +[#{].*)?$)",
    "ssh-config": r"^(?i:host|match|include)[ \t=]",
    "ini": r"^\[[\w.-]+(:(vars|children|hosts))?\]|\w=|\[\w+:\w+(:\d+)?\]",
}


def read(text: str, form: Format = "auto") -> Listing:
    """Raises Refused."""
    if len(text) > MOST_CHARACTERS:
        raise Refused("The list of machines is larger than the limit of 1 MB.")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).replace("\xa0", " ")
    listing = READERS[_guess(text) if form == "auto" else form](text)
    if not listing.entries:
        raise Refused(" ".join(["This names no machine.", *listing.notes]))
    return listing


def _guess(text: str) -> str:
    lines = (line.strip() for line in text.split("\n"))
    meant = "\n".join(
        line[:300].partition(" #")[0].rstrip() for line in lines if line[:1] not in "#;"
    )
    return next((name for name, sign in SIGNS.items() if re.search(sign, meant, re.M)), "list")
