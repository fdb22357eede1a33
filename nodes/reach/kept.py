"""Signals that are kept on a node, because it cannot reach the signal listener."""

from typing import Final

PORT: Final = 8709
URL: Final = f"http://127.0.0.1:{PORT}/stackyard"
"""Stands for the listener's URL in a handle. It leads to the node's own receiver."""
FOLDER: Final = "/var/lib/stackyard-signals"
MOST_LINES: Final = 400
MOST_BYTES: Final = 1024 * 1024
"""Both for one reading. The rest waits for the next."""


def read_command(token_digest: str, lines_taken: int) -> str:
    file = f"{FOLDER}/{token_digest}"
    return f"tail -n +{lines_taken + 1} {file} | head -n {MOST_LINES} | head -c {MOST_BYTES}"


def whole_lines(output: str) -> list[str]:
    """What follows the last line end is still being written, or was cut off."""
    return output.split("\n", MOST_LINES)[:-1]
