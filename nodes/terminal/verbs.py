"""`stackyard node ssh`."""

import os
import signal
from contextlib import suppress

from nodes.groups.references import resolve
from nodes.terminal import actions, console
from nodes.terminal.screen import TERM
from project.errors import Refused
from project.shell.verbs import Shell, Verbs, argument

verb = Verbs()


@verb("ssh", argument("name", metavar="NAME", help="a reference that means one node"))
def ssh(shell: Shell) -> None:
    """Open a shell on a node."""
    if shell.options.json:
        raise Refused("A terminal has no JSON form. Use `node exec --json`.")
    nodes = resolve(shell.access.network, [shell.options.name])
    if len(nodes) != 1:
        raise Refused(f'"{shell.options.name}" means {len(nodes)} nodes. Name one.')
    term = os.environ.get("TERM") or TERM
    terminal = actions.open_terminal(shell.access, nodes[0], console.size(), term)
    exit_code, why = None, "The command was interrupted."
    try:
        with suppress(KeyboardInterrupt, OSError):
            for number in (signal.SIGHUP, signal.SIGTERM):  # So that the closing is audited.
                signal.signal(number, signal.default_int_handler)
            exit_code = console.attach(terminal.line)
            why = actions.ending(exit_code)
    finally:
        terminal.close(why)
    if exit_code != 0:
        raise Refused(why)
