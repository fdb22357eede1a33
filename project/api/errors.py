"""One shape for every error under the API's prefix, whoever raises it."""

from typing import Any, NotRequired

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from ninja.errors import AuthenticationError, HttpError, ValidationError
from typing_extensions import TypedDict

from project.documents.diagnostics import Refusal
from project.errors import Conflict, Refused
from project.jobs.reports import DiagnosticReport

PREFIX = "/api/v1/"
EXPECTED = (
    *(Refusal, Refused, ValidationError, HttpError),
    *(Http404, PermissionDenied, RequestDataTooBig),
)
MEANINGS = {
    400: "The request is malformed, or was refused.",
    401: "Send a valid token as `Authorization: Bearer TOKEN`.",
    403: "Your role does not allow this.",
    404: f"There is no such thing here. {PREFIX}docs lists the routes.",
    405: "The path does not take this method. The header Allow lists those that it takes.",
    409: "Somebody else got there first.",
    413: "The request is too large.",
    422: "A value or a file is wrong.",
    500: "Stackyard has failed. The cause is in its log.",
}


class Error(TypedDict):
    """`error` is for people to read. A faulty file also has `diagnostics`."""

    error: str
    diagnostics: NotRequired[list[DiagnosticReport]]


def respond(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case Refusal():
            first = next(each for each in error.diagnostics if each.blocks)
            return _answer(422, first, diagnostics=[each.as_json() for each in error.diagnostics])
        case ValidationError():
            return _answer(422, "; ".join(map(_fault, error.errors[:20])))
        case AuthenticationError():
            return _answer(401)
        case HttpError() if isinstance(error.__cause__, HttpError):  # ninja wraps the parser's.
            return respond(request, error.__cause__)
        case HttpError():
            return _answer(error.status_code, error)
    statuses = {RequestDataTooBig: 413, Http404: 404, PermissionDenied: 403, Conflict: 409}
    status = next((code for kind, code in statuses.items() if isinstance(error, kind)), 400)
    return _answer(status, "" if status == 413 else error)


def _fault(fault: dict[str, Any]) -> str:
    """A place starts with where the value came from, and the name of the view's argument."""
    place = fault["loc"][2:] or fault["loc"][-1:]
    return f"{'.'.join(map(str, place))}: {fault['msg'].removeprefix('Value error, ')}"


def _answer(status: int, words: object = "", **more: Any) -> HttpResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    body = {"error": str(words) or MEANINGS.get(status, MEANINGS[400]), **more}
    return JsonResponse(body, status=status, headers=headers)


class ErrorsAsJson(MiddlewareMixin):
    """For what no route sees: an unknown path, method or host, or a crash, which Django logs."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        failed = response.status_code >= 400 and request.path_info.startswith(PREFIX)
        if failed and not isinstance(response, JsonResponse):
            response.content = _answer(response.status_code).content
            response["Content-Type"] = "application/json"
            response["Content-Length"] = len(response.content)
        return response
