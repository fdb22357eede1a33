"""What machines ask of the dashboard, and what it answers when its storage has failed."""

import sys

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from project.api import Token, errors
from project.site import storage
from project.site.models import Installation


class AnyHostForProbes(MiddlewareMixin):
    """Load balancers and scrapers call by address. These views use no cookie and make no link."""

    def process_request(self, request: HttpRequest) -> None:
        if request.path_info in ("/health", "/metrics"):
            request.META["HTTP_HOST"] = "localhost"


@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        Installation.objects.exists()
    except (DatabaseError, InterfaceError):
        return _plain("unavailable", 503)
    return _plain("ok")


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    user = Token()(request)
    if user is None:
        return _plain(errors.MEANINGS[401], 401, {"WWW-Authenticate": "Bearer"})
    if not user.is_superuser:
        return _plain("This needs the token of a site administrator.", 403)
    from project.operating.metrics import CONTENT_TYPE, exposition  # Few sites are scraped.

    return HttpResponse(exposition(), CONTENT_TYPE)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error, whether a view or a middleware raised it."""
    reason = storage.for_visitors(sys.exception())
    if not reason:
        return defaults.server_error(request)
    if request.path_info.startswith(errors.PREFIX):
        return JsonResponse({"error": reason}, status=503)
    return HttpResponse(render_to_string("503.html", {"reason": reason}), status=503)


def _plain(text: str, status: int = 200, headers: dict[str, str] | None = None) -> HttpResponse:
    return HttpResponse(f"{text}\n", "text/plain; charset=utf-8", status, headers=headers)
