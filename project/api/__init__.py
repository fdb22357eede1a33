"""The HTTP API's root, and who is calling.

A route's docstring starts with its summary, and its return type is the schema of its answer.
"""

from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import NinjaAPI
from ninja.security import HttpBearer
from typing_extensions import TypedDict

from project.api import errors, reading
from project.networks import tokens
from project.networks.access import Access


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return tokens.user_for(token)


class Done(TypedDict):
    """An empty object."""


api = NinjaAPI(
    title="Stackyard",
    version="1",
    auth=Token(),
    parser=reading.StrictJson(),
    docs_url=None,
    openapi_url=None,
    urls_namespace="api",
)
api.add_decorator(reading.ignoring_nothing, mode="view")
for expected in errors.EXPECTED:
    api.add_exception_handler(expected, errors.respond)


def caller(request: HttpRequest) -> User:
    return cast(User, vars(request)["auth"])


def access_to(request: HttpRequest, network: str) -> Access:
    return Access.of(caller(request), network)
