"""Colours, tables that fit, and the progress bar. Only a terminal pays for importing this."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import Final, TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table as Grid
from rich.text import Text

from project.documents.diagnostics import Position
from project.jobs.masking import MASK
from project.shell.lines import Finding, Line, Lines, Quotable, Styled, Table, clean

GAP: Final = 2
ECHO_ROOM: Final = 4  # The terminal echoes "^C" after the bar, which must not wrap its line.


@cache
def _console(stream: TextIO) -> Console:
    return Console(file=stream, force_terminal=True)


def show(lines: Lines, stream: TextIO, sources: Quotable) -> None:
    console = _console(stream)
    segments = [
        Segment(text, Style.parse(style) if style else None)
        for line in lines
        for each in _laid_out(line, console.width, sources)
        for text, style in (*each.pieces, ("\n", ""))
    ]
    console.print(Segments(segments), crop=False)


def _laid_out(line: Line, width: int, sources: Quotable) -> Iterator[Styled]:
    if isinstance(line, Table):
        yield from fitted(line, width)
        return
    yield Styled(line)
    # A finding at 1:1 is about the whole file.
    if isinstance(line, Finding) and line.position.file in sources and line.position[1:] != (1, 1):
        for text in sources[line.position.file]()[line.position.line - 1 : line.position.line]:
            yield from _excerpt(line.position, text, width)


def fitted(table: Table, width: int) -> Iterator[Styled]:
    """A cell that does not fit goes under its row. Rich's tables would cut or fold it, and a name
    or an id must stay whole to be copied."""
    cells = table.cells()
    rows = [[Styled((each, "bold")) for each in table.headings]] * bool(table.headings) + cells
    beside: list[list[Styled]] = [[] for _ in rows]
    below: list[list[Styled]] = [[] for _ in rows]
    room = width - len(table.indent)
    for number, column in enumerate(zip(*rows, strict=True)):
        fits = [not number or (cell_len(cell) <= room and "\n" not in cell) for cell in column]
        label = f"{table.headings[number].lower()}: " if table.headings else ""
        if label and number and not (fits[0] and sum(fits) > len(fits) / 2 + 0.5):
            fits = [False] * len(fits)  # Most of the column goes below, so all of it does.
        kept = [cell if fit else Styled() for cell, fit in zip(column, fits, strict=True)]
        size = max(map(cell_len, kept)) + GAP * any(kept)
        room -= size
        for index, cell in enumerate(column):
            beside[index] += kept[index], Styled(" " * (size - cell_len(kept[index])))
            if not fits[index] and cell not in ("", "-") and (index or not label):
                below[index].append(Styled((label, "dim"), cell))
    for parts, rest in zip(beside, below, strict=True):
        while parts and not parts[-1].strip():
            parts.pop()
        yield Styled(table.indent, *parts)
        yield from _packed(rest, table.indent + "  ", width)


def _packed(cells: list[Styled], indent: str, width: int) -> Iterator[Styled]:
    line = Styled(indent)
    for cell in cells:
        if line != indent and ("\n" in line + cell or cell_len(f"{line}  {cell}") > width):
            yield line
            line = Styled(indent)
        line = Styled(line, "  ", cell)
    if cells:
        yield line


def _excerpt(position: Position, text: str, width: int) -> Iterator[Styled]:
    at = position.column - 1
    margin = f"{position.line:5} │ "
    room = width - len(margin)
    start = max(at - room // 2, 0) if len(text) > room else 0
    before, after = (
        clean(part.replace("\t", " ")) for part in (text[start:at], text[at : start + room])
    )
    yield Styled((margin, "dim"), before, after)
    if MASK not in text[: at + len(MASK) - 1]:  # A mask moves what follows it.
        yield Styled(("│ ".rjust(len(margin)), "dim"), " " * cell_len(before), ("^", "bold red"))


@contextmanager
def progress_bar(stream: TextIO) -> Iterator[Callable[[int, int, float, str], None]]:
    """One line under all that is shown meanwhile. It leaves no trace."""
    console = _console(stream)
    live = Live(
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )

    def draw(done: int, total: int, seconds: float, doing: str) -> None:
        figures = f"{done:,}/{total:,}  " * bool(total) + str(timedelta(seconds=int(seconds)))
        length = min(console.width // 4, 30)
        words = Text.assemble((figures, "bold"), "  ", " ".join(clean(doing).split()))
        words.truncate(max(console.width - length - GAP - ECHO_ROOM, 1), overflow="ellipsis")
        bar = ProgressBar(total or None, done, length, complete_style="cyan", pulse_style="cyan")
        line = Grid.grid(padding=(0, GAP))
        line.add_row(bar, words)
        live.update(line, refresh=True)

    with live:
        console.show_cursor()  # A second Ctrl-C ends the process with no chance to show it again.
        yield draw
