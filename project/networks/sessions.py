"""Browsers' sessions."""

from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.signing import JSONSerializer
from django.utils import timezone

from project import vault


class Serializer(JSONSerializer):
    """Encrypts, since a session may hold a two-factor key being set up, or an invitation."""

    def dumps(self, obj: Any) -> bytes:
        return vault.encrypt(super().dumps(obj)).encode()

    def loads(self, data: bytes) -> Any:
        return super().loads(vault.decrypt(data.decode()))


def end(user: User, but: str | None = None) -> None:
    """Signs the user out of every browser, except the one whose session has the key `but`."""
    for session in Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=but):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
