"""Two-factor sign-in is allauth's. This keeps its secrets encrypted and its changes audited."""

from typing import Any

from allauth.mfa import signals
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import receiver
from django.http import HttpRequest

from project import vault
from project.errors import Refused
from project.networks import accounts, sessions, users

ENCRYPTED = ("secret", "seed")  # In the data of an app's key, and of recovery codes.


class Adapter(DefaultMFAAdapter):  # type: ignore[misc]  # allauth has no stubs.
    def encrypt(self, text: str) -> str:
        return vault.encrypt(text.encode())

    def decrypt(self, encrypted_text: str) -> str:
        return vault.decrypt(encrypted_text).decode()


def reset(user: User) -> None:
    if not Authenticator.objects.filter(user=user).delete()[0]:
        raise Refused(f"{user} does not use two-factor sign-in.")
    sessions.end(user)  # One may be on the phone that was lost.
    users.audit(user, "two_factor.reset", actor=users.SHELL)


def reencrypt() -> int:
    """Moves the secrets to the first key. Returns how many."""
    return sum(map(_reencrypt, list(Authenticator.objects.values_list("pk", flat=True))))


@transaction.atomic
def _reencrypt(pk: int) -> int:
    """Under a lock, or a recovery code that is used meanwhile would come back."""
    row = Authenticator.objects.filter(pk=pk)
    data = row.select_for_update().values_list("data", flat=True).first() or {}
    stale = [key for key in ENCRYPTED if key in data and not vault.is_current(data[key])]
    row.update(data=data | {key: vault.encrypt(vault.decrypt(data[key])) for key in stale})
    return len(stale)


@receiver(signals.authenticator_added)
def _added(request: HttpRequest, user: User, authenticator: Any, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        authenticator.wrap().validate_code(request.POST["code"])  # Uses it up; allauth does not.
        sessions.end(user, but=request.session.session_key)
        accounts.trust_for_a_while(request)
        users.audit(user, "two_factor.on")


@receiver(signals.authenticator_removed)
def _removed(user: User, authenticator: Any, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        users.audit(user, "two_factor.off")


@receiver(signals.authenticator_reset)
def _renewed(user: User, **_: Any) -> None:
    users.audit(user, "two_factor.new_codes")


@receiver(signals.authentication_failed)
def _failed(user: User, **_: Any) -> None:
    users.audit(user, "two_factor.wrong_code", actor=users.STRANGER)


@receiver(signals.authenticator_used)
def _used(user: User, authenticator: Any, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.RECOVERY_CODES:
        users.audit(user, "two_factor.recovery_code")
