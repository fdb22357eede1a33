"""Who may have a terminal over a WebSocket, which Django's middleware never sees."""

from importlib import import_module
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.core.exceptions import DisallowedHost, PermissionDenied
from django.http import Http404, HttpRequest

from nodes.models import Node
from nodes.terminal import actions
from project.errors import Refused
from project.networks.access import Access


def is_from_the_dashboard(request: HttpRequest) -> bool:
    """A browser sends the cookie for a page on any port of this host, so the port counts too."""
    try:
        host = request.get_host().lower()
    except DisallowedHost:
        return False
    site = urlsplit(settings.SITE_URL)
    behind_tls = site.scheme == "https" and urlsplit(f"//{host}").hostname == site.hostname
    scheme = "https" if behind_tls or request.scheme == "wss" else "http"
    return request.headers.get("Origin") in (settings.SITE_URL, f"{scheme}://{host}")


def admit(request: HttpRequest, network: str, pk: UUID) -> tuple[Access, Node]:
    """Reads everything afresh, so it also tells whether a terminal may stay. Raises Refused."""
    sessions = import_module(settings.SESSION_ENGINE).SessionStore
    request.session = sessions(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    user = auth.get_user(request)
    if not isinstance(user, User) or not user.is_active:
        raise Refused("You are signed out. Reload the page to sign in.")
    try:
        access = Access.of(user, network)
        node = access.network.nodes.select_related("asset", "provider").get(pk=pk)
        actions.check(access, node)
    except (Http404, Node.DoesNotExist):
        raise Refused("The node is gone, or you are not a member of its network.") from None
    except PermissionDenied as denied:
        raise Refused(str(denied)) from None
    return access, node
