"""Shows a value with the words marked in which it differs from another."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from project.templatetags.pages import as_text, brief

register = template.Library()

MOST_COMPARED = 300
"""Words, or else lines, from the first difference to the last. The work is the square of that."""
CONTEXT = 150


@register.filter
def against(value: Any, other: Any) -> SafeString:
    """What both have is shortened, so that a change deep in a script still shows."""
    if other is None:
        return format_html("{}", brief(value))
    pieces = (
        [format_html("<mark>{}</mark>", brief(text)) if differs else _ends(text)]
        for words, differs in _runs(_words(value), _words(other))
        if (text := "".join(words))
    )
    return format_html_join("", "{}", pieces)


def _words(value: Any) -> list[str]:
    return re.findall(r"\w+|\W", as_text(value))


def _runs(ours: list[str], theirs: list[str]) -> Iterator[tuple[list[str], bool]]:
    start = _shared(ours, theirs)
    yield ours[:start], False
    end = _shared(ours[start:][::-1], theirs[start:][::-1])
    middle, other = (words[start : len(words) - end] for words in (ours, theirs))
    if max(len(middle), len(other)) > MOST_COMPARED:
        middle, other = ("".join(words).splitlines(keepends=True) for words in (middle, other))
    if max(len(middle), len(other)) > MOST_COMPARED:
        yield middle, True
    else:
        for tag, first, last, _, _ in SequenceMatcher(None, middle, other, False).get_opcodes():
            yield middle[first:last], tag != "equal"
    yield ours[len(ours) - end :], False


def _shared(ours: list[str], theirs: list[str]) -> int:
    differences = (n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    return next(differences, min(len(ours), len(theirs)))


def _ends(text: str) -> str:
    return f"{text[:CONTEXT]}\n…\n{text[-CONTEXT:]}" if len(text) > 3 * CONTEXT else text
