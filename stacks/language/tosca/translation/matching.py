"""Picks the flavor that fits a Compute's `host`, and the image that matches its `os`."""

import re
from collections.abc import Mapping
from typing import Final, NamedTuple, TypeAlias

Size: TypeAlias = tuple[int, int, int]
System: TypeAlias = Mapping[str, str]

OS_FIELDS: Final = ("distribution", "type", "architecture", "version")
"""The weightiest first."""
_SYNONYMS: Final = {
    "amd64": "x86_64", "x64": "x86_64", "x86-64": "x86_64", "arm64": "aarch64", "redhat": "rhel",
    "amzn": "amazon", "almalinux": "alma",
}  # fmt: skip
_FAMILIES: Final = {
    "ubuntu": "debian",
    **dict.fromkeys(("fedora", "centos", "rocky", "alma", "amazon", "oracle"), "rhel"),
    "opensuse": "sles",
}


class Match(NamedTuple):
    name: str
    """Empty if none fits."""
    closest: str = ""


def describe_size(size: Size) -> str:
    return f"{size[1]} CPUs, {size[0]} MiB and a disk of {size[2]} GiB"


def best_flavor(wanted: Size, flavors: Mapping[str, Size]) -> Match:
    def shortfall(name: str) -> float:
        ram, cpus, disk = flavors[name]
        offered = (ram, cpus, disk or wanted[2])  # With no disk of its own, it takes the image's.
        return sum(
            max(1 - has / asks, 0) for has, asks in zip(offered, wanted, strict=True) if asks
        )

    def rank(name: str) -> tuple[float, bool, Size]:
        return shortfall(name), bool(wanted[2]) and not flavors[name][2], flavors[name]

    if not flavors:
        return Match("")
    name = min(flavors, key=rank)
    return Match("", name) if shortfall(name) else Match(name)


def best_image(wanted: System, images: Mapping[str, System]) -> Match:
    """Of those that match, the newest. An image of which nothing is known matches nothing."""

    def agreement(name: str) -> list[bool]:
        return [_agrees(key, wanted[key], images[name]) for key in OS_FIELDS if key in wanted]

    def rank(name: str) -> tuple[object, ...]:
        system = images[name]
        related = family(system) == family(wanted)
        usual = system.get("type") == "linux", _word(system.get("architecture", "")) == "x86_64"
        agreed = agreement(name)
        return all(agreed), related, agreed, usual, _numbers(system.get("version", ""))

    known = sorted(name for name, system in images.items() if system)
    if not known:
        return Match("", min(images, default=""))
    name = max(known, key=rank)
    return Match(name) if all(agreement(name)) else Match("", name)


def family(system: System) -> str:
    """Those of one family install software in the same way. Empty if it is not known."""
    word = _word(system.get("distribution", ""))
    return _FAMILIES.get(word, word) or (
        "windows" if _word(system.get("type", "")) == "windows" else ""
    )


def describe_system(system: System) -> str:
    keys = ("type", "distribution", "version", "architecture")
    return " ".join(system[key] for key in keys if key in system)


def _word(text: str) -> str:
    return _SYNONYMS.get(text.lower(), text.lower())


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"[0-9]{1,9}", version)]


def _agrees(key: str, wanted: str, system: System) -> bool:
    if key != "version" or key not in system:
        return _word(wanted) == _word(system.get(key, ""))
    asked, offered = _numbers(wanted), _numbers(system[key])
    if asked[1:] == [0]:  # A TOSCA version needs a minor number, so 12.0 is how 12 is written.
        asked = asked[:1]
    # YAML reads 22.10 as the number 22.1.
    return offered[: len(asked)] == asked or f"{wanted}0" == system[key]
