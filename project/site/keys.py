"""Where the keys come from: the environment, or files that the first start makes."""

import base64
import os
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from django.core.exceptions import ImproperlyConfigured

from project.site.home import Home, write_privately

SECRET_VARIABLE = "STACKYARD_SECRET_KEY"
ENCRYPTION_VARIABLE = "STACKYARD_ENCRYPTION_KEYS"
SHORTEST_SECRET = 50


class Keys(Protocol):
    @property
    def secret(self) -> str:
        """Signs sessions and links."""

    @property
    def source(self) -> str: ...

    def encryption(self) -> tuple[str, ...]:
        """The first key encrypts, and every key decrypts."""


@dataclass(frozen=True)
class GivenKeys:
    secret: str
    given: tuple[str, ...]
    source = ENCRYPTION_VARIABLE

    def encryption(self) -> tuple[str, ...]:
        return self.given


class KeyFiles:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.source = str(home.encryption_keys)
        with home.lock("keys"):
            if not home.secret_key.exists():
                write_privately(home.secret_key, new_secret() + "\n")
            if not home.encryption_keys.exists():
                write_privately(home.encryption_keys, new_encryption_key() + "\n")
        self.secret = home.secret_key.read_text().strip()
        self.encryption()  # A damaged file stops the start, and not some later job.

    def encryption(self) -> tuple[str, ...]:
        # Looking each time is how a running process learns of a rotation.
        stat = self._home.encryption_keys.stat()
        return _read(self._home.encryption_keys, stat.st_mtime_ns, stat.st_size)

    def add(self) -> None:
        """Encrypt with a new key from now on. The old ones stay, for what they encrypted."""
        with self._home.lock("keys"):
            self._write((new_encryption_key(), *self.encryption()))

    def adopt(self, secret: str, keys: tuple[str, ...], rewrite: Callable[[], None]) -> None:
        """Take a backup's keys. Ours stay until `rewrite` has moved what they encrypt."""
        with self._home.lock("keys"):
            self._write((*keys, *self.encryption()))
            rewrite()
            self._write(keys)
            write_privately(self._home.secret_key, secret + "\n")

    def _write(self, keys: tuple[str, ...]) -> None:
        write_privately(self._home.encryption_keys, "\n".join(keys) + "\n")


def load(home: Home, *, must_be_given: bool) -> Keys:
    secret, given = os.environ.get(SECRET_VARIABLE), os.environ.get(ENCRYPTION_VARIABLE)
    if not (secret or given or must_be_given):
        return KeyFiles(home)
    if not (secret and given):
        raise ImproperlyConfigured(
            f"Set both {SECRET_VARIABLE} and {ENCRYPTION_VARIABLE}, to the same values for every "
            "process that uses this database. `stackyard keys generate` prints new ones."
        )
    if len(secret) < SHORTEST_SECRET:
        raise ImproperlyConfigured(f"{SECRET_VARIABLE} needs {SHORTEST_SECRET} characters or more.")
    return GivenKeys(secret, parse(given, ENCRYPTION_VARIABLE))


def new_secret() -> str:
    return secrets.token_urlsafe(SHORTEST_SECRET)


def new_encryption_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


def new_variables() -> str:
    """New keys, as the lines of an environment file."""
    return f"{SECRET_VARIABLE}={new_secret()}\n{ENCRYPTION_VARIABLE}={new_encryption_key()}"


@cache
def _read(path: Path, *_version: int) -> tuple[str, ...]:
    return parse(path.read_text(), str(path))


def parse(text: str, source: str) -> tuple[str, ...]:
    keys = tuple(text.replace(",", " ").split())
    if not keys or not all(re.fullmatch(r"[\w+/-]{43}=", key, re.ASCII) for key in keys):
        raise ImproperlyConfigured(
            f"{source} must hold encryption keys, each of 32 bytes in base64 (44 characters)."
        )
    return keys
