"""Encrypts sessions, which may hold a two-factor key that is being set up, or an invitation."""

from typing import Any

from django.core.signing import JSONSerializer

from project import vault


class Serializer(JSONSerializer):
    def dumps(self, obj: Any) -> bytes:
        return vault.encrypt(super().dumps(obj)).encode()

    def loads(self, data: bytes) -> Any:
        return super().loads(vault.decrypt(data.decode()))
