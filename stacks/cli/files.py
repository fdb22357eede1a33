"""Gathers a bundle from the disk, as the options INPUTS describe it."""

import os
from argparse import Namespace
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from zipfile import is_zipfile

from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity
from project.documents.limits import BUNDLE_BYTES
from project.errors import Refused
from project.shell.lines import Quotable
from stacks.language.bundle import Bundle, entry_candidates, gather, unpack
from stacks.language.tosca.csar import META, declared_entry
from stacks.sources import Sources


def _read(path: Path) -> bytes:
    """One byte past the limit is enough for the language to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(BUNDLE_BYTES + 1)
    except OSError as error:
        message = f"It cannot be read: {error.strerror}."
        raise Refusal(Diagnostic(Severity.ERROR, Position(str(path)), message)) from None


def _top(template: Path) -> Path:
    """Its own folder, or the top of the unpacked CSAR that it is in."""
    above = Path(os.path.normpath(template.parent / ".."))
    return above if os.path.isfile(above / META) else template.parent  # noqa: PTH113


def _masked_lines(bundle: Bundle, name: str) -> list[str]:
    return Sources(bundle).quotable_lines(name)


class Source:
    """A template or a zip on the disk, with the files around it."""

    def __init__(self, file: str, options: Namespace, quotable: Quotable | None = None) -> None:
        """`quotable` is given the bundle's files that lie on the disk."""
        self._quotable = {} if quotable is None else quotable
        self._options = options
        self._path = Path(file)
        if os.path.isfile(meta := self._path / META):  # noqa: PTH113 - Path.is_file raises for a long name.
            self._path = self._entry_beside(meta)
        self._root = Path(options.root or _top(self._path))
        self._given = {url: _read(Path(name)) for url, name in options.map}
        self._shown: dict[str, str] = {}
        self._is_zip = self._path.is_file() and is_zipfile(self._path)

    def bundle(self) -> Bundle:
        if self._is_zip:
            unpacked = unpack({self._path.name: _read(self._path)})
            self._given |= unpacked
            entry = self._options.entry or self._entry_of(unpacked)
        else:
            entry = self._take(self._path)
        environments = [
            name if name in self._given else self._take(Path(name))
            for name in self._options.environment
        ]
        bundle = gather(entry, tuple(environments), self._find, dict(self._options.map))
        for name, path in self._shown.items():
            self._quotable[path] = cache(partial(_masked_lines, bundle, name))
        return bundle

    def located(self, diagnostic: Diagnostic) -> Diagnostic:
        """With the path that the user would type, so that an editor can jump to it."""
        position = diagnostic.position
        file = self._shown.get(position.file, position.file)
        return replace(diagnostic, position=position._replace(file=file))

    def _entry_beside(self, meta: Path) -> Path:
        """The main template of a CSAR that is unpacked."""
        names = (each.relative_to(self._path).as_posix() for each in self._path.rglob("*"))
        return self._path / (declared_entry(dict.fromkeys(names, b"") | {META: _read(meta)}) or "")

    def _entry_of(self, files: dict[str, bytes]) -> str:
        if declared := declared_entry(files):
            return declared
        candidates = entry_candidates(files)
        if len(candidates) != 1:
            found = ", ".join(candidates) or "none"
            raise Refused(f"Name the zip's main template with --entry. Its templates: {found}.")
        return candidates[0]

    def _take(self, path: Path) -> str:
        """A file that the user named may lie anywhere. Those that it names may not."""
        name = Path(os.path.relpath(path, self._root)).as_posix()
        if name.startswith("../") or self._is_zip:
            name = path.name if path.name not in self._given else f"{len(self._given)}-{path.name}"
        self._given[name], self._shown[name] = _read(path), str(path)
        return name

    def _find(self, name: str) -> bytes | None:
        if name in self._given:
            return self._given[name]
        if "://" in name:
            from stacks.fetching import fetch

            return fetch(name) if self._options.fetch else None
        path = self._root / name
        if self._is_zip or not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a long name.
            return None
        if not path.resolve().is_relative_to(self._root.resolve()):
            return None  # A link that leads out of the root.
        self._shown[name] = str(path)
        return _read(path)
