"""What a person says of a machine, checked without asking anybody."""

import ipaddress
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from project import outbound

MOST_MACHINES = 1000
MOST_CHARACTERS = 1024 * 1024
HOST_NAME = re.compile(r"(?=.{1,253}$)\w[\w-]{0,62}(\.\w[\w-]{0,62})*\.?", re.ASCII)
USER_NAME = re.compile(r"\w[\w.@\\$-]{0,99}", re.ASCII)
NODE_NAME = re.compile(r"\w[\w.-]{0,252}")


class Place(NamedTuple):
    """What `[user@]address[:port]` says."""

    address: str
    port: int | None = None
    user: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError."""
        place = cls.of_alias(text)
        return place._replace(address=check_address(place.address))

    @classmethod
    def of_alias(cls, text: str) -> Self:
        """Likewise, but the address is as written: it may be a name such as `101` in a config."""
        user, _, rest = text.strip().removeprefix("ssh://").rpartition("@")
        found = re.fullmatch(r"\[(.+)\](?::(.*))?|([^:]*):([^:]*)", rest)
        address, port = (found[1] or found[3], found[2] or found[4]) if found else (rest, None)
        return cls(address, check_port(port) if port else None, check_user(user))


def check_address(text: str) -> str:
    try:
        address = str(ipaddress.ip_address(text))
    except ValueError:
        if not HOST_NAME.fullmatch(text) or re.fullmatch(r"[\d.]+", text):
            raise ValueError(f'"{text[:80]}" is not an address or a host name.') from None
        return text.lower()
    if not outbound.is_a_machine(address):
        raise ValueError(f"{address} is a special address, and no machine's.")
    return address


def check_port(text: object) -> int:
    if not re.fullmatch(r"[0-9]{1,5}", str(text)) or not 0 < int(str(text)) < 65536:
        raise ValueError(f'"{str(text)[:80]}" is not a port from 1 to 65535.')
    return int(str(text))


def check_user(text: str) -> str:
    if text and not USER_NAME.fullmatch(text):
        raise ValueError(f'"{text[:80]}" is not a user\'s name.')
    return text


def check_name(text: str) -> str:
    if not NODE_NAME.fullmatch(text) or text == "all":
        rule = 'A name has letters, digits, dots, hyphens and underscores, and is not "all".'
        raise ValueError(f'"{text[:80]}" cannot name a node. {rule}')
    return text


def parse_jump(text: str, parse: Callable[[str], Place] = Place.parse) -> Place | None:
    if "," in text:
        raise ValueError("Stackyard goes through one jump host, and this names several.")
    return parse(text) if text.strip() and text.lower() != "none" else None


def is_here(address: str) -> bool:
    """Looks no name up. Any other name that leads here is refused when it is dialled."""
    with suppress(ValueError):
        return not outbound.is_elsewhere(address)
    return address.rstrip(".") in ("localhost", socket.gethostname().lower())


@dataclass
class Entry:
    """One machine. What it leaves unsaid comes from the `SignIn`."""

    name: str
    place: Place
    line: int = 0
    jump: Place | None = None
    sudo: bool | None = None
    key_alias: str = ""
    """What known_hosts calls it, where that is not its address."""
    groups: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)


class SignIn(BaseModel):
    """How to sign in. With no key, a machine keeps the one that it has."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    user: str = ""
    port: int = 22
    key: str = Field("", description="The name of one of the network's key pairs.")
    private_key: str = Field("", repr=False, max_length=32_000)
    passphrase: str = Field("", repr=False, max_length=1000)
    certificate: str = Field("", max_length=32_000)
    sudo: bool = True
    jump: str = Field("", description="[user@]address[:port]")
    jump_private_key: str = Field("", repr=False, max_length=32_000)
    jump_passphrase: str = Field("", repr=False, max_length=1000)
    known_hosts: str = Field("", max_length=MOST_CHARACTERS)
