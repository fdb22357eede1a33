"""Who is behind a poll. Many are checked in three queries, however often they ask."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.http import Http404, HttpRequest, parse_cookie
from django.middleware.csrf import get_token
from django.utils import timezone

from project.networks.access import Access
from project.networks.models import Member, Role


class Audience(NamedTuple):
    """All that a live partial may know of its reader."""

    network: int
    role: Role
    is_site_admin: bool

    @classmethod
    def of(cls, access: Access) -> "Audience":
        return cls(access.network.id, access.role, access.is_site_admin)


class Viewer(NamedTuple):
    session: str
    user: int
    password: str
    audience: Audience
    csrf_token: str


def viewers(network: str, cookies: Collection[str]) -> dict[str, Viewer]:
    """By their Cookie header, those who may see the network at this moment."""
    admitted = {}
    for cookie in cookies:
        try:
            admitted[cookie] = _admit(network, cookie)
        except Http404:
            continue
    unchanged = _unchanged(set(admitted.values()))
    if not unchanged.issuperset(admitted.values()):
        _admit.cache_clear()
    return {cookie: viewer for cookie, viewer in admitted.items() if viewer in unchanged}


@lru_cache(maxsize=4096)
def _admit(network: str, cookie: str) -> Viewer:
    cookies, request = parse_cookie(cookie), HttpRequest()
    key = cookies.get(settings.SESSION_COOKIE_NAME, "")
    secret = cookies.get(settings.CSRF_COOKIE_NAME, "")
    request.session, request.META["CSRF_COOKIE"] = SessionStore(key), secret
    user = auth.get_user(request)
    if not (isinstance(user, User) and secret.isascii() and secret.isalnum()):
        raise Http404
    audience = Audience.of(Access.of(user, network))
    return Viewer(key, user.id, user.password, audience, get_token(request))


def _unchanged(admitted: set[Viewer]) -> set[Viewer]:
    """Those whose session, account and role are still what they were let in on."""
    keys, ids = {each.session for each in admitted}, {each.user for each in admitted}
    current = Session.objects.filter(pk__in=keys, expire_date__gt=timezone.now())
    sessions = set(current.values_list("pk", flat=True))
    active = User.objects.filter(id__in=ids, is_active=True)
    users = set(active.values_list("id", "password", "is_superuser"))
    members = set(Member.objects.filter(user__in=ids).values_list("user", "network", "role"))

    def holds(viewer: Viewer) -> bool:
        network, role, is_site_admin = viewer.audience
        return (
            viewer.session in sessions
            and (viewer.user, viewer.password, is_site_admin) in users
            and (is_site_admin or (viewer.user, network, role) in members)
        )

    return set(filter(holds, admitted))
