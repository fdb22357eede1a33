"""A live page is drawn twice a second for each role. Most of it is as it was the time before."""

from collections.abc import Hashable, Iterable
from functools import lru_cache

from django import template
from django.template.base import Parser, Token
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

register = template.Library()

LONGEST_KEPT = 2000


@register.simple_tag
def rows(name: str, each: str, values: Iterable[tuple[Hashable, ...]]) -> str:
    """The template `name` for each value. It sees nothing else, so equal values share a drawing."""
    drawn = (
        (_kept if _length(value) <= LONGEST_KEPT else _draw)(name, each, value) for value in values
    )
    return mark_safe("".join(drawn))


def _length(value: tuple[Hashable, ...]) -> int:
    length = 0
    for field in value:
        if isinstance(field, str):
            length += len(field)
        elif isinstance(field, tuple):
            length += _length(field)
    return length


def _draw(name: str, each: str, value: tuple[Hashable, ...]) -> str:
    return render_to_string(name, {each: value})


_kept = lru_cache(maxsize=4096)(_draw)


@register.tag
def alike(parser: Parser, token: Token) -> template.Node:
    """Around what every role sees alike, and not in a loop. An `Update` draws it only once."""
    inside = parser.parse(["endalike"])
    parser.delete_first_token()
    return _Alike(inside)


class _Alike(template.Node):
    def __init__(self, inside: template.NodeList) -> None:
        self.nodelist = inside

    def render(self, context: template.Context) -> str:
        drawn: dict[template.Node, str] | None = context.get("drawn_alike")
        if drawn is None:
            return self.nodelist.render(context)
        if self not in drawn:
            drawn[self] = self.nodelist.render(context)
        return drawn[self]
