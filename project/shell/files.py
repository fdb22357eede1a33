"""Reads the files that a command names. `-` is standard input."""

import sys
from pathlib import Path

from project.documents import limits
from project.documents.document import decode
from project.errors import Refused


def read(name: str | Path, most: int = limits.FILE_BYTES) -> bytes:
    try:
        if name == "-":
            data = sys.stdin.buffer.read(most + 1)
        else:
            with Path(name).open("rb") as file:
                data = file.read(most + 1)
    except OSError as error:
        raise Refused(f"{name}: {error.strerror}.") from None
    if name == "-" and not data:
        raise Refused("Standard input is empty, or was read for another `-`.")
    if len(data) > most:
        raise Refused(f"{name} is larger than the limit of {most // limits.MEGABYTE} MB.")
    return data


def read_text(name: str) -> str:
    """However it was saved."""
    return decode(name, read(name)).replace("\r\n", "\n")


def own_name(name: str) -> str:
    """Without its folder. Standard input has none."""
    return "" if name == "-" else Path(name).name
