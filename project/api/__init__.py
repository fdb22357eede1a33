"""The HTTP API's root: who is calling, and one shape for every error."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.security import HttpBearer

from project.documents.diagnostics import Refusal
from project.errors import Conflict, Refused
from project.networks import tokens
from project.networks.access import Access


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return tokens.user_for(token)


api = NinjaAPI(
    title="Stackyard", auth=Token(), docs_url=None, openapi_url=None, urls_namespace="api"
)


def caller(request: HttpRequest) -> User:
    return cast(User, vars(request)["auth"])


def access_to(request: HttpRequest, network: str) -> Access:
    return Access.of(caller(request), network)


def _describe(error: Any) -> tuple[int, dict[str, Any]]:
    match error:
        case Refusal():
            first = next(each for each in error.diagnostics if each.blocks)
            return 422, {
                "error": str(first),
                "diagnostics": [d.as_json() for d in error.diagnostics],
            }
        case ValidationError():
            wrong = (
                f"{'.'.join(map(str, e['loc'][2:] or e['loc']))}: {e['msg']}" for e in error.errors
            )
            return 422, {"error": "; ".join(wrong)}
        case AuthenticationError():
            return 401, {"error": "Send a valid token as `Authorization: Bearer TOKEN`."}
        case HttpError() if isinstance(error.__cause__, RequestDataTooBig):
            return 413, {"error": "The request is too large."}
        case HttpError():
            return error.status_code, {"error": str(error)}
        case Http404():
            return 404, {"error": str(error)}
        case PermissionDenied():
            return 403, {"error": str(error)}
    return 409 if isinstance(error, Conflict) else 400, {"error": str(error)}


def _respond(request: HttpRequest, error: Any) -> HttpResponse:
    status, body = _describe(error)
    return JsonResponse(body, status=status)


for handled in (
    Refusal,
    Refused,
    ValidationError,
    AuthenticationError,
    HttpError,
    Http404,
    PermissionDenied,
):
    api.add_exception_handler(handled, _respond)
