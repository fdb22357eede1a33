"""A machine a line: `[name] [user@]address[:port]`."""

import ipaddress
import re

from nodes.machines.entries import Entry, Place, check_name
from nodes.machines.listing import Listing, on_line


def read(text: str) -> Listing:
    listing = Listing()
    for number, line in enumerate(text.split("\n"), 1):
        if words := re.findall(r"[^\s,;\"]+", line.partition("#")[0]):
            with on_line(number):
                listing.add(_entry(number, words))
    return listing


def _entry(number: int, words: list[str]) -> Entry:
    if len(words) > 2 or sum(map(_is_surely_a_place, words)) > 1:
        raise ValueError('A line has one machine, such as "web1 admin@10.0.0.5:22".')
    *name, where = sorted(words, key=_is_surely_a_place)  # /etc/hosts has the name last.
    place = Place.parse(where)
    return Entry(check_name(name[0] if name else _name_for(place)), place, number)


def _name_for(place: Place) -> str:
    name = place.address.replace(":", "-").strip("-")
    return name if place.port in (None, 22) else f"{name}-{place.port}"


def _is_surely_a_place(word: str) -> bool:
    try:
        ipaddress.ip_address(word)
    except ValueError:
        return "@" in word or ":" in word
    return True
