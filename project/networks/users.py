from django.contrib.auth.models import User

from project.errors import Refused
from project.networks.models import AuditRecord

SHELL = "(command line)"
"""The actor of a command. No account can have this name."""


def named(username: str) -> User:
    if user := User.objects.filter(username=username, is_active=True).first():
        return user
    raise Refused(f'There is no active user "{username}".')


def audit(user: User, action: str, detail: str = "", actor: str = "") -> None:
    """Records a change to an account, which belongs to no network."""
    name = user.username
    AuditRecord.objects.create(actor=actor or name, action=action, target=name, detail=detail)
