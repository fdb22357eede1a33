"""What a program printed for a terminal, as plain text."""

import re
from collections.abc import Sequence

# Strings such as a window's title, control sequences, short escapes, and lone controls (ECMA-48).
CONTROLS = re.compile(
    r"\x1b[\]PX^_][^\x07\x1b\n]*|\x1b\[[0-?]*[ -/]*[@-~]?|\x1b[ -/]*[0-~]?"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]"
)
_UNSEEN = re.compile(rf"{CONTROLS.pattern}|(?<!\r)\r++(?=\n)")
_STARTS = tuple(char for char in map(chr, range(128)) if CONTROLS.match(char) or char == "\r")


def plain(text: str) -> str:
    """Of a line that was drawn again and again, as a progress bar is, the last drawing stays."""
    lines = CONTROLS.sub("", text).rstrip("\r\n").split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def bare(text: str) -> str:
    """Without escapes, and with a bare line feed at each line's end."""
    if text.isprintable():
        return text
    for start in _STARTS:  # Far quicker than the pattern, and most texts have none.
        if start in text:
            return _UNSEEN.sub("", text)
    return text


def bare_places(text: str) -> Sequence[int]:
    """Where in the text each character of `bare(text)` is."""
    if bare(text) == text:
        return range(len(text))
    places: list[int] = []
    at = 0
    for unseen in _UNSEEN.finditer(text):
        places += range(at, unseen.start())
        at = unseen.end()
    return [*places, *range(at, len(text))]
