"""Links that sign a user in once, for those who have no password."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from project.networks.models import SignInLink

LIFETIME = timedelta(hours=24)
# Spelled out, since reversing a URL would import every view into `up`.
PREFIX = "sign-in/"


def link_for(user: User) -> str:
    """The path of a new link."""
    SignInLink.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()
    return f"/{PREFIX}{SignInLink.issue(user)}/"


def usable(secret: str) -> QuerySet[SignInLink]:
    return SignInLink.matching(secret).filter(created_at__gte=timezone.now() - LIFETIME)


def redeem(secret: str) -> User | None:
    """Of two who come at once, only the one who deletes the row gets in."""
    link = usable(secret).first()
    return link.user if link and link.delete()[0] else None
