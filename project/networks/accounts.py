"""How django-allauth signs people in here. Only an invitation signs up, and there is no mail."""

import time
from collections.abc import Callable
from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.decorators import reauthentication_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

from project.networks import throttle, users

View = Callable[..., Any]
TRUSTED_UNTIL = "trusted_until"
SHOWN_BY_THE_PAGE = ("logged_in.txt", "totp_deactivated.txt", "recovery_codes_generated.txt")

# For pages that hand out a way in, which a browser that was left open must not be enough for.
needs_fresh_proof: Callable[[View], View] = reauthentication_required(app="allauth.account")
posts_need_fresh_proof: Callable[[View], View] = reauthentication_required(
    app="allauth.account", enabled=lambda request: request.method == "POST"
)


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]  # allauth has no stubs.
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        trust_for_a_while(request)
        users.audit(user, "user.sign_in")

    def post_login(self, request: HttpRequest, user: User, **kwargs: Any) -> HttpResponse:
        response: HttpResponse = super().post_login(request, user, **kwargs)
        throttle.remember_browser(response, user.username)
        return response

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        """allauth's own count is by account, so anybody could lock anybody out."""
        self._guess = throttle.guess_password(request, credentials.get("username", ""))
        if not self._guess:
            raise self.validation_error("too_many_login_attempts")

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        user: User | None = super().authenticate(request, **credentials)
        if user and self._guess:
            self._guess.rollback()
        return user

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        """Only of an account's name: anything else may be a password in the wrong field."""
        if user := User.objects.filter(username__iexact=credentials.get("username")).first():
            users.audit(user, "user.wrong_password", actor=users.STRANGER)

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
