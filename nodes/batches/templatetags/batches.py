from collections.abc import Iterable
from html import escape

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from nodes.batches.models import Result
from project.templatetags.pages import status

register = template.Library()

MOST_SHOWN = 20_000


@register.simple_tag
def result_status(word: str, count: int | None = None) -> str:
    tone = {"unreachable": "bad", "timed out": "bad", "skipped": "warn"}.get(word, "")
    return status(word if count is None else f"{count:,} {word}", tone)


@register.simple_tag(takes_context=True)
def node_names(context: template.Context, results: Iterable[Result]) -> str:
    """A loop in the template would take half a second for 10,000."""
    network, links = context["access"].network.name, context["links"]

    def name(result: Result) -> str:
        if result.position not in links:
            return escape(result.name)
        url = reverse("node", args=[network, links[result.position]])
        return format_html('<a href="{}">{}</a>', url, result.name)

    return mark_safe(", ".join(map(name, results)))


@register.filter
def ends(text: str) -> str:
    """A live page is sent anew at each change, so it holds only so much of each output."""
    if len(text) <= MOST_SHOWN:
        return text
    head, tail = text[: MOST_SHOWN // 4], text[-MOST_SHOWN * 3 // 4 :]
    return f"{head}\n[… The middle is left out here. …]\n{tail}"
