"""Stores template values encrypted, with their secret marks."""

import json
from typing import Any

from project.vault import EncryptedField
from stacks.language.values import Secret, Value

_MARK = "\0secret"


def _pack(secret: Secret) -> dict[str, Value]:
    return {_MARK: secret.value}


def _unpack(entries: dict[str, Value]) -> Value:
    return Secret(entries[_MARK]) if _MARK in entries else entries


_encoder = json.JSONEncoder(default=_pack)
_decoder = json.JSONDecoder(object_hook=_unpack)


class ValuesField(EncryptedField):
    def dump(self, value: Any) -> bytes:
        return _encoder.encode(value).encode()

    def load(self, data: bytes) -> Any:
        return _decoder.decode(data.decode())
