"""What a program printed for a terminal, as plain text."""

import re

# Strings such as a window's title, control sequences, short escapes, and lone controls (ECMA-48).
CONTROLS = re.compile(
    r"\x1b[\]PX^_][^\x07\x1b\n]*|\x1b\[[0-?]*[ -/]*[@-~]?|\x1b[ -/]*[0-~]?"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]"
)


def plain(text: str) -> str:
    """Of a line that was drawn again and again, as a progress bar is, the last drawing stays."""
    lines = CONTROLS.sub("", text).rstrip("\r\n").split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
