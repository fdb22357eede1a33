"""A template with every file that it names."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from project.documents import limits
from project.documents.diagnostics import Findings, LimitReached, Refusal
from project.documents.document import Document
from project.documents.uploads import is_url, locate, unpack
from stacks.language.environment import SECTIONS, Environment, is_parameter_file
from stacks.language.library import Library, is_template, read_template
from stacks.language.query_text import QueryText
from stacks.language.reading import Reader
from stacks.language.tosca.csar import declared_entry
from stacks.language.tosca.definitions.files import imported_by, is_tosca

__all__ = ["Bundle", "entry_candidates", "environment_candidates", "gather", "unpack"]

_USUAL_NAMES = ("main", "template", "stack", "root", "master")


@dataclass(frozen=True, slots=True)
class Bundle:
    entry: str
    files: Mapping[str, bytes]
    """By relative POSIX path or, for a file that was pinned, by URL."""
    environments: tuple[str, ...] = ()


def gather(
    entry: str,
    environments: Sequence[str],
    read: Callable[[str], bytes | None],
    pinned: Iterable[str] = (),
) -> Bundle:
    """The entry, the environments and what they name. `read` is asked only for keys that stay
    inside the bundle, and gives None for a file that it does not have. What is `pinned` is kept
    though nothing names it, since a URL may be computed."""
    return Bundle(entry, Library(entry, environments, read, pinned).files, tuple(environments))


def entry_candidates(files: Mapping[str, bytes]) -> list[str]:
    """The templates that no other file names, the likeliest first."""
    with suppress(Refusal):
        if entry := declared_entry(files):
            return [entry]
    templates: dict[str, int] = {}
    named: set[str | None] = set()
    query_text = QueryText()
    for document in _documents(files):
        reader, environment = Reader(Findings(), query_text=query_text), Environment()
        mentions = environment.mentions
        with suppress(Refusal):
            if is_template(document.data):
                templates[document.file] = 0
                mentions = read_template(reader, document).mentions
                templates[document.file] = sum(each.is_template for each in mentions)
            elif is_tosca(document.data) and "topology_template" in document.data:
                templates[document.file] = 0
                named |= imported_by(document)
            elif _is_environment(document):
                environment.add(reader, document.root, {})
        named |= {locate(each.name, document.file) for each in mentions} - {document.file}

    def rank(key: str) -> tuple[int, bool, int, str]:
        stem = posixpath.splitext(posixpath.basename(key))[0].lower()
        return key.count("/"), stem not in _USUAL_NAMES, -templates[key], key

    return sorted(templates.keys() - named or templates, key=rank)


def environment_candidates(files: Mapping[str, bytes]) -> list[str]:
    return sorted(document.file for document in _documents(files) if _is_environment(document))


def _is_environment(document: Document) -> bool:
    data = document.data
    return bool(data) and (
        is_parameter_file(data) or (isinstance(data, dict) and data.keys() <= set(SECTIONS))
    )


def _documents(files: Mapping[str, bytes]) -> Iterator[Document]:
    """The smallest first, so that large data files cannot use up what templates need."""
    values = 0
    for key in sorted(files, key=lambda key: len(files[key])):
        if values <= limits.BUNDLE_VALUES and not is_url(key):
            try:
                document = Document(key, files[key])
            except LimitReached:
                values += limits.VALUES
            except Refusal:
                continue
            else:
                values += document.size
                yield document
