"""How django-allauth signs people in here. There is no sign-up and no mail."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib.auth.models import User
from django.http import HttpRequest

from project.networks.models import AuditRecord


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]  # allauth has no stubs.
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        _audit(user, "user.sign_in")

    def set_password(self, user: User, password: str) -> None:
        super().set_password(user, password)
        _audit(user, "user.password")

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "/"

    def add_message(self, request: HttpRequest, level: int, name: str, *a: Any, **k: Any) -> None:
        if not name.endswith("logged_in.txt"):  # The page itself shows that.
            super().add_message(request, level, name, *a, **k)


def _audit(user: User, action: str) -> None:
    AuditRecord.objects.create(actor=user.username, action=action, target=user.username)
