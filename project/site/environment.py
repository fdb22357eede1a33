"""Reads environment variables for the settings, and says which one is wrong."""

import os
import re
from ipaddress import IPv4Address
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from project.site.home import Home

DEFAULT_PORT, DEFAULT_SIGNAL_PORT = 8700, 8701
REDIS_URL = (
    r"rediss?://([^/?#]*@)?([\w.-]*|\[[\da-fA-F:]+\])(:\d+)?(/\d*)?(\?.*)?|redis\+socket://.+"
)


def port(text: str) -> int:
    if not 1 <= int(text) <= 65535:
        raise ValueError(text)
    return int(text)


def signal_port(home: Home) -> int:
    last = home.state().get("signal_port", DEFAULT_SIGNAL_PORT)
    try:
        return port(os.environ.get("STACKYARD_SIGNAL_PORT") or last)
    except ValueError:
        raise ImproperlyConfigured("STACKYARD_SIGNAL_PORT must be from 1 to 65535.") from None


def signal_hosts() -> set[str]:
    texts = os.environ.get("STACKYARD_SIGNAL_HOST", "").replace(",", " ").split()
    try:
        return {str(IPv4Address(text)) for text in texts}
    except ValueError:
        raise ImproperlyConfigured("STACKYARD_SIGNAL_HOST must be IPv4 addresses.") from None


def keep_days() -> int:
    text = os.environ.get("STACKYARD_KEEP_DAYS") or "90"
    if not re.fullmatch(r"[0-9]{1,5}", text):
        raise ImproperlyConfigured(
            "STACKYARD_KEEP_DAYS must be a number of days under 100000, or 0 to keep everything."
        )
    return int(text)


def site_url(home: Home) -> SplitResult:
    last = home.state().get("url", f"http://127.0.0.1:{DEFAULT_PORT}")
    text = os.environ.get("STACKYARD_URL") or last
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?/?", text):
        raise ImproperlyConfigured(
            f'STACKYARD_URL must be like "https://stackyard.example.com", with no path: "{text}".'
        )
    return urlsplit(text.rstrip("/").lower())


def postgresql() -> dict[str, Any] | None:
    url = os.environ.get("DATABASE_URL")
    if not url:
        return None
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured('DATABASE_URL must start with "postgresql://".')
    try:
        database = dj_database_url.parse(url, conn_health_checks=True)
    except dj_database_url.ParseError as error:
        raise ImproperlyConfigured(f"DATABASE_URL: {error}") from None
    return {**database, "OPTIONS": {"connect_timeout": 5, **database.get("OPTIONS", {})}}


def broker_url(home: Home) -> str:
    if url := os.environ.get("REDIS_URL"):
        if not re.fullmatch(REDIS_URL, url):
            raise ImproperlyConfigured(
                'REDIS_URL must be like "redis://:PASSWORD@HOST:PORT/0", "rediss://…" or '
                '"redis+socket:///PATH". In a password, percent-encode all but letters and digits.'
            )
        if url.startswith("rediss://") and "ssl_cert_reqs=" not in urlsplit(url).query:
            # Left to itself, kombu takes any certificate.
            return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"
        return url
    if home.state().get("broker") == "files":
        return "filesystem://"
    return f"redis+socket://{quote(str(home.redis_socket))}"
