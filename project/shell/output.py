"""Writes to a terminal or to a pipe, whichever a stream is."""

import os
from typing import TextIO

from project.shell.lines import Lines, Quotable, Table, clean


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")


def write(lines: Lines, stream: TextIO, sources: Quotable) -> None:
    """On a terminal, a finding in one of the `sources` comes with its line."""
    if is_terminal(stream):
        from project.shell import terminal

        terminal.show(lines, stream, sources)
        return
    parts = (line.plain() if isinstance(line, Table) else [clean(line)] for line in lines)
    put("".join(f"{text}\n" for part in parts for text in part), stream)


def put(text: str, stream: TextIO) -> None:
    """When the reader has gone, as `head` does, a job that runs here still goes on to its end."""
    try:
        print(text, end="", file=stream, flush=True)
    except BrokenPipeError:
        discard(stream)


def discard(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
