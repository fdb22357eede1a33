"""A bundle's files as the editor's form holds them. Each goes by its number, since a name may
be a URL with a credential in it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from django.http import QueryDict

from project.documents import limits
from project.documents.diagnostics import Refusal
from project.documents.document import decode
from project.documents.uploads import locate
from project.errors import Refused
from stacks.language.bundle import Bundle
from stacks.sources import Sources


def _with_line_feeds(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


@dataclass
class File:
    number: int
    name: str
    stored: bytes = b""
    typed: str | None = None
    is_new: bool = False
    is_removed: bool = False

    @property
    def label(self) -> str:
        return Sources.name(self.name)

    @cached_property
    def _decoded(self) -> str | None:
        try:
            text = decode(self.name, self.stored)
        except Refusal:
            return None
        return None if "\0" in text else text

    @property
    def is_text(self) -> bool:
        return self._decoded is not None

    @property
    def text(self) -> str:
        return _with_line_feeds((self._decoded or "") if self.typed is None else self.typed)

    @property
    def is_changed(self) -> bool:
        """A browser rewrites line ends, so those are no change."""
        return self._decoded is not None and self.text != _with_line_feeds(self._decoded)

    @property
    def content(self) -> bytes:
        """An edited file keeps its encoding and its kind of line end."""
        if not self.is_changed:
            return self.stored
        old = self._decoded or ""
        line_end = "\r\n" if 2 * old.count("\r\n") > old.count("\n") else "\n"
        return self.text.replace("\n", line_end).encode(json.detect_encoding(self.stored))


class Edit:
    """A stored bundle, with what the form says was typed, added and removed."""

    def __init__(self, base: Bundle, form: QueryDict) -> None:
        self.base = base
        self.files = [File(number, *each) for number, each in enumerate(base.files.items())]
        for name in form.getlist("added"):
            self.add(name)
        removed = set(form.getlist("removed"))
        for file in self.files:
            file.typed = form.get(f"text-{file.number}")
            file.is_removed = str(file.number) in removed and file.name != base.entry

    def add(self, name: str) -> File:
        key = locate(name.strip())
        if not key or not key.isprintable():
            raise Refused("Name the file by its path in the bundle, such as scripts/setup.sh.")
        if any(file.name == key for file in self.files):
            raise Refused(f'There is a file "{Sources.name(key)}" already.')
        if len(self.files) >= limits.BUNDLE_FILES:
            raise Refused(limits.TOO_MANY_FILES)
        self.files.append(file := File(len(self.files), key, is_new=True))
        return file

    @property
    def bundle(self) -> Bundle:
        files = {file.name: file.content for file in self.files if not file.is_removed}
        environments = tuple(name for name in self.base.environments if name in files)
        return Bundle(self.base.entry, files, environments)
