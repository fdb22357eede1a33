"""Joins a line to this process's own terminal, or to its pipes."""

import os
import signal
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from threading import Thread
from typing import TYPE_CHECKING

from nodes.terminal.screen import Size

if TYPE_CHECKING:
    from nodes.terminal.line import Line

INPUT, OUTPUT, ERRORS = range(3)


def size() -> Size | None:
    """None if the input is no terminal. One that does not know its size says 0."""
    if not os.isatty(INPUT):
        return None
    columns, rows = os.get_terminal_size(INPUT)
    return Size(columns=columns, rows=rows) if columns and rows else Size()


def attach(line: "Line") -> int | None:
    """Until the shell ends. Gives its exit code."""
    with _handed_to(line) if os.isatty(INPUT) else nullcontext():
        _start(lambda: _send_input(line))
        errors = _start(lambda: _show(line.read_errors, ERRORS))
        _show(line.read, OUTPUT)
        errors.join()
    return line.exit_code()


@contextmanager
def _handed_to(line: "Line") -> Iterator[None]:
    """Every key goes to the node, Ctrl-C too, and so does each change of size."""

    def resize(*_: object) -> None:
        _start(lambda: line.resize(size() or Size()))  # This thread may hold paramiko's lock.

    modes, handler = termios.tcgetattr(INPUT), signal.signal(signal.SIGWINCH, resize)
    try:
        tty.setraw(INPUT, termios.TCSANOW)
        resize()  # It may have changed while signing in.
        yield
    finally:
        signal.signal(signal.SIGWINCH, handler)
        with suppress(termios.error):  # The window was closed.
            termios.tcsetattr(INPUT, termios.TCSADRAIN, modes)


def _send_input(line: "Line") -> None:
    with suppress(OSError):
        while data := os.read(INPUT, 65536):
            line.write(data)
    line.end_input()


def _show(read: Callable[[], bytes], descriptor: int) -> None:
    while data := read():
        while data:
            data = data[os.write(descriptor, data) :]


def _start(work: Callable[[], None]) -> Thread:
    thread = Thread(target=work, daemon=True)
    thread.start()
    return thread
