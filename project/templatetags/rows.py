"""A live page is drawn twice a second for each role, and few of its rows change in between."""

from collections.abc import Hashable, Iterable
from functools import lru_cache

from django import template
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

register = template.Library()

LONGEST_KEPT = 2000


@register.simple_tag
def rows(name: str, each: str, values: Iterable[tuple[Hashable, ...]]) -> str:
    """The template `name` for each value. It sees nothing else, so equal values share a drawing."""
    drawn = ((_kept if _is_short(value) else _draw)(name, each, value) for value in values)
    return mark_safe("".join(drawn))


def _is_short(value: tuple[Hashable, ...]) -> bool:
    return sum(len(field) for field in value if isinstance(field, str)) <= LONGEST_KEPT


def _draw(name: str, each: str, value: tuple[Hashable, ...]) -> str:
    return render_to_string(name, {each: value})


_kept = lru_cache(maxsize=4096)(_draw)
