"""Tokens for the HTTP API."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from project.db import DATABASE_AWAY
from project.errors import Conflict, Refused
from project.networks import users
from project.networks.models import ApiToken

NAME = "command line"
DAYS, MOST_DAYS = 90, 366
PRECISION = timedelta(minutes=1)  # Of the last use, so that most calls write nothing.


def create(user: User, name: str = NAME, days: int = DAYS, actor: str = "") -> str:
    return _issue(user, name, actor, expires_at=timezone.now() + timedelta(days=days))


def derive(maker: ApiToken, name: str, days: int | None) -> str:
    """Whoever steals a token must not stay in by making another, so this one ends with it."""
    if maker.maker_id:
        raise PermissionDenied("A token that was made by a token cannot make another.")
    wanted = timezone.now() + timedelta(days=days or DAYS)
    if days and wanted > maker.expires_at:
        raise Refused(
            f"A token cannot outlast its maker, which expires on {maker.expires_at:%Y-%m-%d}. "
            "Give fewer days, or none."
        )
    if fault := fault_of_name(maker.user, name):
        raise Conflict(fault)
    return _issue(maker.user, name, "", expires_at=min(wanted, maker.expires_at), maker=maker)


def fault_of_name(user: User, name: str) -> str:
    is_taken = of(user).filter(name=name).exists()
    return "You have a token of this name. Revoke it, or choose another name." if is_taken else ""


def _issue(user: User, name: str, actor: str, **fields: Any) -> str:
    token = ApiToken.issue(user, prefix="sy_", name=name, **fields)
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
        with suppress(*DATABASE_AWAY):  # On a full disk, reading still works.
            ApiToken.objects.filter(pk=found.pk).update(last_used_at=now)
    return found.user
