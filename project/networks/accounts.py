"""How django-allauth signs people in here. Only an invitation signs up, and there is no mail."""

import time
from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from django.contrib.auth.models import User
from django.http import HttpRequest

from project.networks import users

TRUSTED_UNTIL = "trusted_until"
SHOWN_BY_THE_PAGE = ("logged_in.txt", "totp_deactivated.txt", "recovery_codes_generated.txt")


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]  # allauth has no stubs.
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        trust_for_a_while(request)
        users.audit(user, "user.sign_in")

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        """Someone who signs in by link alone has nothing to be asked for."""
        return (
            super().is_reauthentication_required(**kwargs)
            and time.time() > self.request.session.get(TRUSTED_UNTIL, 0)
            and bool(self.get_reauthentication_methods(self.request.user))
        )

    def set_password(self, user: User, password: str) -> None:
        super().set_password(user, password)
        users.audit(user, "user.password")

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "/"

    def add_message(self, request: HttpRequest, level: int, name: str, *a: Any, **k: Any) -> None:
        if not name.endswith(SHOWN_BY_THE_PAGE):
            super().add_message(request, level, name, *a, **k)


def trust_for_a_while(request: HttpRequest) -> None:
    """The user has just proved who they are, and is not asked again straight away."""
    request.session[TRUSTED_UNTIL] = time.time() + app_settings.REAUTHENTICATION_TIMEOUT
