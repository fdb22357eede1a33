"""Tokens for the HTTP API."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from project.networks import users
from project.networks.models import ApiToken

NAME = "command line"
DAYS, MOST_DAYS = 90, 366
PRECISION = timedelta(minutes=1)  # Of the last use, so that most calls write nothing.


def create(user: User, name: str = NAME, days: int = DAYS, actor: str = "") -> str:
    expires_at = timezone.now() + timedelta(days=days)
    token = ApiToken.issue(user, prefix="sy_", name=name, expires_at=expires_at)
    users.audit(user, "token.create", name, actor)
    return token


def of(user: User) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(user=user).order_by("-id")


def revoke(user: User, pk: int, actor: str = "") -> None:
    token = get_object_or_404(of(user), pk=pk)
    token.delete()
    users.audit(user, "token.revoke", token.name, actor)


def user_for(token: str) -> User | None:
    found, now = ApiToken.matching(token).first(), timezone.now()
    if not found or found.has_expired:
        return None
    if not found.last_used_at or now - found.last_used_at > PRECISION:
        ApiToken.objects.filter(pk=found.pk).update(last_used_at=now)
    return found.user
