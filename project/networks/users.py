from django.contrib.auth.models import User

from project.errors import Refused
from project.networks.models import AuditRecord

# Actors that are no account, and whose names no account can have.
SHELL = "(command line)"
STRANGER = "(unknown)"


class NoSuchUser(Refused):
    pass


def named(username: str) -> User:
    """Case does not count, as at signing in."""
    if user := User.objects.filter(username__iexact=username, is_active=True).first():
        return user
    raise NoSuchUser(f'There is no active user "{username}".')


def audit(user: User, action: str, detail: str = "", actor: str = "") -> None:
    """Records a change to an account, which belongs to no network."""
    name = user.username
    AuditRecord.objects.create(actor=actor or name, action=action, target=name, detail=detail)
