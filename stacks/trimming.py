"""Leaves out the rest of a folder, which is no part of a stack and may hold anything."""

from contextlib import suppress
from typing import Any

from project.documents.diagnostics import Refusal
from project.documents.document import Document
from project.documents.uploads import locate
from stacks.language.bundle import Bundle
from stacks.language.composites import AWS_STACK, HEAT_STACK
from stacks.language.library import Library


def named_files(bundle: Bundle, library: Library | None = None) -> Bundle:
    """The bundle itself if it has no file to spare, or if a deploy may ask for any of them.
    Give the `library` of one that has been read already."""
    if len(bundle.files) == 1:
        return bundle
    library = library or Library(bundle.entry, bundle.environments, bundle.files.get)
    if len(library.files) == len(bundle.files):
        return bundle
    documents = [each.place.document for each in library.templates.values() if each]
    for file in library.files.keys() & bundle.environments:
        with suppress(Refusal):
            documents.append(Document(file, bundle.files[file]))
    if any(_may_name_more(each.data, each.file) for each in documents):
        return bundle
    return Bundle(bundle.entry, dict(library.files), bundle.environments)


def _may_name_more(written: Any, file: str) -> bool:
    """Whether it computes a file's name, or has a nested stack whose file it does not spell out."""
    if isinstance(written, list):
        return any(_may_name_more(each, file) for each in written)
    if not isinstance(written, dict):
        return written in (AWS_STACK, HEAT_STACK)
    if not isinstance(written.get("get_file", ""), str):
        return True
    harmless = ("type", "Type") if _spells_out_its_template(written, file) else ()
    return any(_may_name_more(each, file) for key, each in written.items() if key not in harmless)


def _spells_out_its_template(resource: dict[str, Any], file: str) -> bool:
    match resource.get("properties") or resource.get("Properties"):
        case {"TemplateURL": str(name)} | {"template": {"get_file": str(name)}}:
            return locate(name, file) is not None
    return False
