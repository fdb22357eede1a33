"""The one door into a network's pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.live import Update, is_poll
from project.views.viewers import Audience

View: TypeAlias = Callable[..., HttpResponse]


def network_view(
    get: Role | None = Role.VIEWER, post: Role | None = None
) -> Callable[[View], View]:
    """Says which role each method needs, and gives the view and its template an `access`."""
    methods = {"GET": get, "HEAD": get, "POST": post}
    roles = {method: role for method, role in methods.items() if role}

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, network: str, **arguments: Any) -> HttpResponse:
            if not isinstance(request.user, User):
                return _ask_to_sign_in(request)
            try:
                access = Access.of(request.user, network)
                access.require(roles[str(request.method)])
                return _answer(view, request, access, arguments)
            except (Http404, PermissionDenied):
                if is_poll(request):
                    return HttpResponseClientRefresh()
                raise

        return never_cache(require_http_methods(list(roles))(guarded))

    return decorate


def network_action(role: Role = Role.OPERATOR) -> Callable[[View], View]:
    """For the target of a button."""
    return network_view(get=None, post=role)


def _answer(
    view: View, request: HttpRequest, access: Access, arguments: dict[str, Any]
) -> HttpResponse:
    try:
        response = view(request, access, **arguments)
    except Refused as refusal:
        if request.method == "POST" and (page := _page_before(request)):
            messages.error(request, str(refusal))
            return HttpResponseRedirect(page)
        response = TemplateResponse(request, "refused.html", {"reason": refusal}, status=409)
    if isinstance(response, TemplateResponse):
        response.context_data = {"access": access, **(response.context_data or {})}
    if isinstance(response, Update):
        response.audience = Audience.of(access)
    return response


def _ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    if is_poll(request):
        return HttpResponseClientRefresh()
    wanted = _page_before(request) if request.method == "POST" else request.get_full_path()
    return redirect_to_login(wanted or "/")


def _page_before(request: HttpRequest) -> str | None:
    page = request.headers.get("Referer")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else None
