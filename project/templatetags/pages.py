"""Small pieces that many pages show."""

import json
from datetime import datetime, timedelta
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from django import template
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

from project.jobs.control import worker_alive
from project.jobs.escapes import plain
from project.networks.models import Network
from project.site.status import problems

register = template.Library()
register.simple_tag(worker_alive)
register.simple_tag(problems, name="site_problems")
register.filter(plain)

LONGEST_VALUE = 4000
# The first tone with an ending that fits is the status's own.
TONES = {
    "idle": ("delete_complete", "stopped", "cancelled"),
    "warn": ("rollback_complete", "drifted", "modified", "deleted", "missing", "warning"),
    "bad": ("failed", "error", "unsupported"),
    "busy": ("in_progress", "creating", "updating", "deleting", "running"),
    "good": ("complete", "succeeded", "ready", "in_sync", "in use"),
}


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


def tone_of(word: str) -> str:
    return next((name for name, ends in TONES.items() if word.lower().endswith(ends)), "idle")


@register.simple_tag
def status(word: str, tone: str = "") -> str:
    """An icon and a word, so that colour is never the only sign."""
    tone = tone or tone_of(word)
    return format_html('<span class="status {}">{}{}</span>', tone, icon(tone), word)


@register.simple_tag(takes_context=True)
def section(context: template.Context, name: str, label: str = "") -> str:
    """A link in the side bar, marked on every page below it."""
    url = reverse(name, args=[context["access"].network.name])
    current = " aria-current=page" if context["request"].path.startswith(url) else ""
    label = label or name.capitalize()
    return format_html('<a href="{}"{}>{}{}</a>', url, current, icon(name), label)


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    is_recent = timezone.now() - moment < timedelta(minutes=1)
    words = "just now" if is_recent else f"{timesince(moment, depth=1)} ago"
    exact = f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)


@register.filter
def until(start: datetime | None, end: datetime | None) -> str:
    if start is None or end is None:
        return ""
    seconds = max((end - start).total_seconds(), 0)
    minutes, rest = divmod(round(seconds), 60)
    return f"{seconds:.1f} s" if round(seconds, 1) < 60 else f"{minutes} min {rest} s"


@register.filter
def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    dump = json.JSONEncoder(ensure_ascii=False).encode
    if len(line := dump(value)) <= 60 or not isinstance(value, list | dict):
        return line
    # One line for each item is easy to compare, and far shorter than indenting every level.
    items = (
        [f"{dump(key)}: {dump(item)}" for key, item in value.items()]
        if isinstance(value, dict)
        else map(dump, value)
    )
    return line[0] + ",\n ".join(items) + line[-1]


@register.filter
def brief(value: Any) -> str:
    text = as_text(value)
    more = len(text) - LONGEST_VALUE
    return f"{text[:LONGEST_VALUE]}… ({more:,} more characters)" if more > 0 else text


@register.filter
def is_link(value: Any, request: HttpRequest) -> bool:
    """Never for the dashboard's own host, whose cookies a browser sends to any port."""
    try:
        URLValidator(["http", "https"])(value)
    except ValidationError:
        return False
    parts = urlsplit(value)
    if "\\" in parts.netloc or not parts.netloc.isascii():  # A browser would read another host.
        return False
    host = f"[{ip_address(parts.hostname)}]" if ":" in parts.hostname else parts.hostname
    visited, _ = split_domain_port(request.get_host())  # A site may allow any name.
    return host not in (visited, *settings.ALLOWED_HOSTS)


@register.filter
def networks(user: User) -> QuerySet[Network]:
    return Network.objects.open_to(user)
