"""Reads the files that a command names."""

import os
from collections.abc import Iterator
from pathlib import Path

from nodes.provisioning import trees
from nodes.provisioning.trees import LINK, File
from project.documents import limits
from project.errors import Refused


def read(name: str | Path, most: int = limits.BUNDLE_BYTES) -> bytes:
    try:
        with Path(name).open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise Refused(f"{name}: {error.strerror}.") from None
    if len(data) > most:
        raise Refused(f"{name}: {limits.BUNDLE_TOO_LARGE}")
    return data


def text(name: str | None) -> str:
    return trees.as_text(name, read(name)) if name else ""


def uploads(name: str, top: str) -> dict[str, bytes]:
    """A folder goes as an archive of the folder `top`, which keeps links and modes."""
    if not (root := Path(name)).is_dir():
        return {root.name: read(root)}
    tree = trees.gather(_walk(root, ""))
    return {"folder.tgz": trees.pack(trees.within(top, tree))}


def _walk(folder: Path, prefix: str) -> Iterator[tuple[str, File]]:
    for each in folder.iterdir():
        if each.name == ".git":
            continue
        if each.is_symlink():
            yield prefix + each.name, File(os.fsencode(each.readlink()), LINK)
        elif each.is_dir():
            yield from _walk(each, f"{prefix}{each.name}/")
        elif each.is_file():
            yield prefix + each.name, File(read(each), trees.mode_of(each.stat().st_mode))
