"""Tokens for the HTTP API."""

from django.contrib.auth.models import User

from project.networks.models import ApiToken


def create(user: User) -> str:
    return ApiToken.issue(user, prefix="sy_")


def user_for(token: str) -> User | None:
    found = ApiToken.matching(token).first()
    return found.user if found else None
