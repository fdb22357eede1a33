"""The `stackyard` command."""

import os
import sys

from project.errors import Refused
from project.shell.output import discard
from project.shell.usage import ABOUT, TOPICS, menu, show_help
from project.version import VERSION


def main() -> None:
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: PTH123, SIM115 - It was closed.
    try:
        sys.exit(_run(sys.argv[1:]))
    except BrokenPipeError:
        discard(sys.stdout)
        sys.exit(141)
    except Refused as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> int:
    match arguments:
        case ["--version"]:
            print(f"stackyard {VERSION}")
            return 0
        case [] | ["help" | "--help" | "-h"]:
            return show_help(menu("stackyard COMMAND", ABOUT, TOPICS), is_asked_for=bool(arguments))
    from project.shell import dispatch  # It imports Django, which the answers above do without.

    return dispatch.run(arguments)
