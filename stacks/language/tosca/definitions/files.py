"""Follows imports, and finds the scripts and artifacts that a TOSCA file names."""

import posixpath
from typing import Any, Final, Protocol

from project.documents.diagnostics import Refusal
from project.documents.document import Document
from project.documents.uploads import is_url, locate
from stacks.language.tosca.definitions.normative import PREFIXES
from stacks.language.tosca.written import Shapes, Written

VERSION: Final = "tosca_definitions_version"
_VERSIONS: Final = tuple(f"tosca_simple_yaml_1_{minor}" for minor in ("0", "0_0", "1", "2", "3"))
NFV: Final = "tosca_simple_profile_for_nfv_1_0_0"
_SECTIONS: Final = frozenset({
    VERSION, "tosca_default_namespace", "namespace", "metadata", "description", "template_name",
    "template_author", "template_version", "dsl_definitions", "repositories", "imports",
    "topology_template", *PREFIXES,
})  # fmt: skip
_IMPORT_KEYS: Final = ("file", "repository", "namespace_uri", "namespace_prefix", "description")


class Shelf(Protocol):
    """The bundle, as `Library` has it."""

    files: dict[str, bytes]

    def take(self, key: str) -> bool: ...
    def document(self, key: str) -> Document | None: ...
    def lack(self, name: Written, key: str | None) -> None: ...


def is_tosca(data: Any) -> bool:
    return isinstance(data, dict) and VERSION in data


def imported_by(document: Document) -> set[str | None]:
    """Enough to tell the main file of an upload from the others. It reports nothing."""
    found = document.data.get("imports")
    items = list(found) if type(found) is list else []
    for item in items:
        items += item.values() if type(item) is dict else ()
    return {locate(item, document.file) for item in items if type(item) is str}


def top_of(document: Document) -> Written:
    return Written(document.data, document.root)


class Files:
    def __init__(self, shapes: Shapes, shelf: Shelf, entry: Document) -> None:
        self._shapes, self.shelf, self.entry = shapes, shelf, entry
        self.documents: list[tuple[Document, str]] = [(entry, "")]
        """Each with the prefix that its types were imported under."""
        self.complete = True
        """Whether every import could be read."""
        self._repositories: dict[str, Written] = {}
        self._opened: dict[str, Document | None] = {entry.file: entry}
        self._check_version(top_of(entry).at(VERSION))
        seen = {(entry.file, "")}
        for document, _ in self.documents:
            if (version := top_of(document).at(VERSION)).value is not None:
                self._check_version(version)
            top = shapes.record(top_of(document), _SECTIONS, "a TOSCA file")
            self._repositories |= shapes.map(top.get("repositories"))
            for item in shapes.sequence(top.get("imports")):
                found, prefix = self._import(item)
                self.complete &= found is not None
                if found and (found.file, prefix) not in seen:
                    seen.add((found.file, prefix))
                    self.documents.append((found, prefix))

    def address(self, name: Written, repository: Written | None) -> Written:
        """The name of a file, which is a URL if the file is in a repository."""
        if repository is None or is_url(name.value):
            return name
        word = self._shapes.text(repository)
        if (found := self._repositories.get(word)) is None:
            if self.complete:
                self._shapes.unknown(repository.place, word, "a repository", self._repositories)
            return name
        url = found.at("url").value or found.value
        return Written(f"{str(url).rstrip('/')}/{name.value}", name.place)

    def find(self, name: Written) -> str | None:
        """Tools disagree on where a path starts: at its own file, the main file, or the top."""
        starts = dict.fromkeys((name.place.document.file, self.entry.file, ""))
        keys = (locate(name.value, start) for start in starts)
        return next((key for key in keys if key and self.shelf.take(key)), None)

    def need(self, name: Written) -> str | None:
        if (key := self.find(name)) is None:
            self.shelf.lack(name, locate(name.value, name.place.document.file))
        return key

    def reference(self, name: Written) -> str:
        """What a template beside the main file must call it."""
        key = self.find(name) or locate(name.value, name.place.document.file)
        if key is None or is_url(key):
            return key or str(name.value)
        return posixpath.relpath(f"/{key}", f"/{posixpath.dirname(self.entry.file)}")

    def _check_version(self, version: Written) -> None:
        word = "" if version.value is None else str(version.value)
        if word in (*_VERSIONS, NFV):
            return
        if word.startswith(("tosca_2", "tosca_simple_profile_for_", "cloudify_", "alien_")):
            message = f"{word} is not supported. TOSCA Simple Profile in YAML 1.0 to 1.3 is."
            raise Refusal(version.place.unsupported(message))
        known = ", ".join(_VERSIONS)
        raise Refusal(version.place.error(f'"{word}" is not a version of TOSCA. Use {known}.'))

    def _import(self, item: Written) -> tuple[Document | None, str]:
        shapes, fields = self._shapes, {"file": item}
        if type(item.value) is dict and len(item.value) == 1 and "file" not in item.value:
            fields["file"] = item = item.at(next(iter(item.value)))  # Up to 1.1, imports had names.
        if type(item.value) is dict:
            fields = shapes.record(item, _IMPORT_KEYS, "an import")
        if "file" not in fields or type(fields["file"].value) is not str:
            shapes.error(item.place, "An import needs the name of a file.")
            return None, ""
        key = self.need(self.address(fields["file"], fields.get("repository")))
        if key and key not in self._opened:
            self._opened[key] = document = self.shelf.document(key)
            shapes.findings.add(*document.warnings if document else ())
        return self._opened[key] if key else None, shapes.text(fields.get("namespace_prefix"))
