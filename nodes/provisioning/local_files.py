"""Reads a file or a folder on the disk, as an upload of a source."""

import os
from collections.abc import Iterator
from pathlib import Path

from nodes.provisioning import trees
from nodes.provisioning.trees import LINK, File
from project.documents import limits
from project.shell.files import read


def uploads(name: str, top: str) -> dict[str, bytes]:
    """A folder goes as an archive of the folder `top`, which keeps links and modes."""
    if not (root := Path(name)).is_dir():
        return {root.name: read(root, limits.BUNDLE_BYTES)}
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
            data = read(each, limits.BUNDLE_BYTES)
            yield prefix + each.name, File(data, trees.mode_of(each.stat().st_mode))
