"""Encryption at rest. The first key encrypts, and every key decrypts."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import models

_earlier_keys: tuple[str, ...] = ()


@cache
def _cipher(keys: tuple[str, ...]) -> MultiFernet:
    return MultiFernet([Fernet(key) for key in keys])


def encrypt(data: bytes) -> str:
    return _cipher(settings.KEYS.encryption()).encrypt(data).decode()


def decrypt(token: str) -> bytes:
    try:
        return _cipher(settings.KEYS.encryption() + _earlier_keys).decrypt(token)
    except InvalidToken:
        raise InvalidToken(
            f"This was encrypted with a key that is not in {settings.KEYS.source}."
        ) from None


def is_current(token: str) -> bool:
    """Whether the first key made the token."""
    try:
        _cipher(settings.KEYS.encryption()[:1]).decrypt(token)
    except InvalidToken:
        return False
    return True


def also_decrypt_with(keys: Iterable[str]) -> None:
    global _earlier_keys
    _earlier_keys = tuple(keys)


class EncryptedField(models.Field[Any, Any]):
    """A JSON value that the database holds only as a Fernet token. It cannot be queried."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{**kwargs, "editable": False})

    def dump(self, value: Any) -> bytes:
        return json.dumps(value).encode()

    def load(self, data: bytes) -> Any:
        return json.loads(data.decode())

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return self.tokens([value])[0]

    def tokens(self, values: Iterable[Any]) -> list[str | None]:
        """With one look at the keys for all of them."""
        seal = _cipher(settings.KEYS.encryption()).encrypt
        return [None if value is None else seal(self.dump(value)).decode() for value in values]

    def from_db_value(self, token: str | None, *_: object) -> Any:
        return None if token is None else self.load(decrypt(token))


class EncryptedBytesField(EncryptedField):
    def dump(self, value: bytes) -> bytes:
        return value

    def load(self, data: bytes) -> bytes:
        return data
