"""Pages that keep themselves up to date. One URL serves the page and its `live` partial."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect

from project.views.viewers import Audience

STAMP = "Live-Stamp"
BUSY_EVERY = "200ms"  # In time for each of `rounds`, which set the pace.
IDLE_EVERY = "3s"


class Update(TemplateResponse):
    """The answer to a poll. It suits its whole audience, but for the CSRF token in its forms."""

    audience: Audience | None = None
    any_role = False
    context_data: dict[str, Any]

    def __init__(
        self, request: HttpRequest, template: str, context: dict[str, Any], stamp: str
    ) -> None:
        self.stamp, self.csrf_token = stamp, get_token(request)
        context = context | {"csrf_token": self.csrf_token, "user": None, "drawn_alike": {}}
        super().__init__(request, template, context)

    def serves(self, audience: Audience) -> bool:
        """Never those with fewer rights than it was made for."""
        if self.any_role and self.audience:
            return audience.network == self.audience.network and audience >= self.audience
        return audience == self.audience

    def drawn_for(self, audience: Audience) -> bytes:
        if audience == self.audience:
            return bytes(self.content)
        rights = {"role": audience.role, "is_site_admin": audience.is_site_admin}
        self.context_data["access"] = replace(self.context_data["access"], **rights)
        return self.rendered_content.encode()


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
    any_role: bool = False,
) -> HttpResponse:
    """`state` is cheap to get, and changes whenever the page would. Until it does, a poll is
    answered with nothing. A `final` page polls no more. With `any_role`, the view does the same
    for every reader, so it runs once for all who poll. Its template then draws the one context for
    each role, and would find an iterator in it used up."""
    minute = timezone.now().minute  # Times such as "2 minutes ago" grow old by themselves.
    stamp = hashlib.sha256(repr((state, busy, final, minute)).encode()).hexdigest()[:16]
    live = {"stamp": stamp, "every": None if final else BUSY_EVERY if busy else IDLE_EVERY}
    if not is_poll(request):
        return TemplateResponse(request, template, context() | live)
    if request.headers.get(STAMP) != stamp:
        update = Update(request, f"{template}#live", context() | live, stamp)
    else:
        update = Update(request, template, {}, stamp)
        update.status_code, update.content = 204, b""
    update.any_role = any_role
    return update


def leave_for(request: HttpRequest, url: str) -> HttpResponse:
    """A redirect that takes the whole page along, even when a poll gets it."""
    return HttpResponseClientRedirect(url) if is_poll(request) else redirect(url)
