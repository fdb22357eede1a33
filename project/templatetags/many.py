"""Lines and choices by the thousand, which a loop in a template takes ten times as long to draw."""

from collections.abc import Iterable
from html import escape
from itertools import pairwise

from django import template
from django.utils.safestring import mark_safe

register = template.Library()

DIFF_TONES = {"+": "good", "-": "bad", "@": "busy"}


@register.simple_tag
def source(lines: Iterable[tuple[int, str]]) -> str:
    drawn = (f'<span id="L{n}">{n}</span><span>{escape(line)}</span>' for n, line in lines)
    return mark_safe(f'<pre class="source">{"".join(drawn)}</pre>')


@register.simple_tag
def diff(page: Iterable[str]) -> str:
    lines = list(page)
    tones = [DIFF_TONES.get(line[:1], "") for line in lines]
    for n, (one, other) in enumerate(pairwise(lines)):
        if one.startswith("--- ") and other.startswith("+++ "):  # Alone, it is a line of a file.
            tones[n] = tones[n + 1] = "idle"
    drawn = (f'<span class="{tones[n]}">{escape(line)}</span>' for n, line in enumerate(lines))
    return mark_safe(f'<pre class="diff" tabindex="0">{"".join(drawn)}</pre>')


@register.simple_tag
def options(names: Iterable[str], chosen: str) -> str:
    drawn = (f"<option{' selected' * (name == chosen)}>{escape(name)}</option>" for name in names)
    return mark_safe("".join(drawn))
