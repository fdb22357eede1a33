"""Slows down guessing, so that it costs the guesser and not the account's owner.

A visitor's address is the one that uvicorn gives, which believes only `FORWARDED_ALLOW_IPS`.
"""

import time
from collections import Counter
from collections.abc import Hashable
from datetime import timedelta

from allauth.core.internal import ratelimit  # Its public face cannot take back a right guess.
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

WRONG_PASSWORDS = {
    "known_browser": "5/5m/key",
    "address": "10/m/ip",
    "address_and_account": "5/5m/key,20/h/key",
    "account": "100/h/key",
}
KNOWN_FOR = timedelta(days=365)


class Allowance:
    """So many a minute for each key. It is kept in memory, so a flood writes nothing."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._since = time.monotonic()
        self._spent: Counter[int] = Counter()

    def is_spent(self, key: Hashable) -> bool:
        if (now := time.monotonic()) - self._since >= 60:
            self._since, self._spent = now, Counter()
        return self._spent[hash(key)] >= self.most

    def take(self, key: Hashable) -> bool:
        is_left = not self.is_spent(key)
        self._spent[hash(key)] += 1
        return is_left


dead_links = Allowance(30)


def dead_link(request: HttpRequest, page: str) -> HttpResponse:
    """Only misses count, so a link that works is never held up by somebody else's."""
    if dead_links.take(ratelimit.get_ip(request)):
        return render(request, page, status=410)
    return render(request, "429.html", status=429)


def remember_browser(response: HttpResponse, username: str) -> None:
    response.set_signed_cookie(
        settings.BROWSER_COOKIE_NAME,
        username.upper(),
        max_age=KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def guess_password(request: HttpRequest, username: str) -> ratelimit.RateLimitUsage | None:
    """Counts a guess, or gives None if it is one too many. Roll it back if it was right.

    Browsers that have signed in to the account have a count that no stranger can use up.
    """
    account = username.upper()  # As PostgreSQL compares names: a dotless i matches an i.
    known = request.get_signed_cookie(settings.BROWSER_COOKIE_NAME, None, max_age=KNOWN_FOR)
    keys = {
        "address": None,
        "address_and_account": f"{ratelimit.get_ip(request)} {account}",
        "account": account,
    }
    counted = ratelimit.RateLimitUsage([])
    for action, key in ({"known_browser": account} if known == account else keys).items():
        usage = ratelimit.consume(
            request, app="stackyard", action=action, config=WRONG_PASSWORDS, key=key
        )
        if not usage:
            return None
        counted.usage += usage.usage
    return counted
