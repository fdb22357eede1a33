"""A previewed file waits here and not in the page, since a person may have put secrets in it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.core.cache import cache

from project import vault
from project.errors import Refused
from project.networks.access import Access

SECONDS = 3600


class Preview(NamedTuple):
    file: str
    data: bytes
    changes: list[str]


def _key(access: Access, ticket: str) -> str:
    return f"preview:{access.network.id}:{ticket.encode()[:32].hex()}"


def keep(access: Access, preview: Preview) -> str:
    ticket, (file, data, changes) = secrets.token_hex(16), preview
    cache.set(_key(access, ticket), (file, vault.encrypt(data), changes), SECONDS)
    return ticket


@contextmanager
def taken(access: Access, ticket: str) -> Iterator[Preview]:
    if not (waiting := cache.get(_key(access, ticket))):
        raise Refused("That preview has lapsed. Choose the file again.")
    file, token, changes = waiting
    yield Preview(file, vault.decrypt(token), changes)
    cache.delete(_key(access, ticket))
