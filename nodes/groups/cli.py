"""What the commands `group`, `settings` and `network` share."""

import sys
from pathlib import Path

from project.documents import limits
from project.errors import Refused
from project.shell.verbs import Shell, argument, flag

FILE = argument("file", metavar="FILE", help="YAML or JSON; - is standard input")
YES = flag("--yes", "do not ask")


def read(name: str) -> bytes:
    """A byte more than the limit at most, which is enough to refuse it."""
    if name == "-":
        return sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    try:
        with Path(name).open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise Refused(f"{name}: {error.strerror}.") from None


def ask(shell: Shell, question: str) -> None:
    if shell.options.yes:
        return
    if not sys.stdin.isatty():
        raise Refused("There is no terminal to ask on. Give --yes to go ahead.")
    shell.confirm(f"{question} [y/N]")
