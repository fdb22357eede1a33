"""Pages that keep themselves up to date. One URL serves the page and its `live` partial."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect

BUSY_EVERY = "500ms"
IDLE_EVERY = "3s"


def is_poll(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def live_page(
    request: HttpRequest,
    template: str,
    context: Callable[[], dict[str, Any]],
    *,
    state: object,
    busy: bool,
    final: bool = False,
) -> HttpResponse:
    """`state` is cheap to get, and changes whenever the page would. Until it does, a poll is
    answered with nothing. A `final` page polls no more."""
    minute = timezone.now().minute  # Times such as "2 minutes ago" grow old by themselves.
    stamp = hashlib.sha256(repr((state, busy, final, minute)).encode()).hexdigest()[:16]
    if is_poll(request):
        if request.headers.get("Live-Stamp") == stamp:
            return HttpResponse(status=204)
        template += "#live"
    every = None if final else BUSY_EVERY if busy else IDLE_EVERY
    return TemplateResponse(request, template, {**context(), "stamp": stamp, "every": every})


def leave_for(request: HttpRequest, url: str) -> HttpResponse:
    """A redirect that takes the whole page along, even when a poll gets it."""
    return HttpResponseClientRedirect(url) if is_poll(request) else redirect(url)
