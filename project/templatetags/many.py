"""Lines and choices by the thousand, which a loop in a template takes ten times as long to draw."""

from collections.abc import Iterable
from html import escape

from django import template
from django.utils.safestring import mark_safe

register = template.Library()

DIFF_TONES = {("+++ ", "--- "): "idle", ("+",): "good", ("-",): "bad", ("@@",): "busy"}


@register.simple_tag
def source(lines: Iterable[tuple[int, str]]) -> str:
    drawn = (f'<span id="L{n}">{n}</span><span>{escape(line)}</span>' for n, line in lines)
    return mark_safe(f'<pre class="source">{"".join(drawn)}</pre>')


@register.simple_tag
def diff(lines: Iterable[str]) -> str:
    drawn = (f'<span class="{_tone(line)}">{escape(line)}</span>' for line in lines)
    return mark_safe(f'<pre class="diff" tabindex="0">{"".join(drawn)}</pre>')


@register.simple_tag
def options(names: Iterable[str], chosen: str) -> str:
    drawn = (f"<option{' selected' * (name == chosen)}>{escape(name)}</option>" for name in names)
    return mark_safe("".join(drawn))


def _tone(line: str) -> str:
    return next((tone for starts, tone in DIFF_TONES.items() if line.startswith(starts)), "")
