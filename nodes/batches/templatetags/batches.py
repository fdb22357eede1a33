from django import template

from project.templatetags.pages import status

register = template.Library()

MOST_SHOWN = 20_000


@register.simple_tag
def result_status(word: str, count: int | None = None) -> str:
    tone = {"unreachable": "bad", "timed out": "bad", "skipped": "warn"}.get(word, "")
    return status(word if count is None else f"{count:,} {word}", tone)


@register.filter
def ends(text: str) -> str:
    """A live page is sent anew at each change, so it holds only so much of each output."""
    if len(text) <= MOST_SHOWN:
        return text
    head, tail = text[: MOST_SHOWN // 4], text[-MOST_SHOWN * 3 // 4 :]
    return f"{head}\n[… The middle is left out here. …]\n{tail}"
