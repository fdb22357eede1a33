"""Reads the project's list of packages."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from nodes.groups.actions import NAME
from nodes.provisioning import remotes
from nodes.provisioning.models import Source
from nodes.provisioning.trees import Tree
from project.documents.diagnostics import Diagnostic, Refusal, Severity
from project.documents.document import Document
from project.errors import Refused

FILE: Final = "packages.yaml"
MOST: Final = 100


class Listed(NamedTuple):
    name: str
    git: str = ""
    """Without it, the network has the package."""
    revision: str = ""


def listed_in(project: Tree) -> list[Listed]:
    """Raises Refusal."""
    return list(_read(Document(FILE, project[FILE].data))) if FILE in project else []


def _read(document: Document) -> Iterator[Listed]:
    def refusal(message: str, *path: str) -> Refusal:
        return Refusal(Diagnostic(Severity.ERROR, document.position(path, on_key=True), message))

    entries = {} if document.data is None else document.data
    if not isinstance(entries, dict) or len(entries) > MOST:
        raise refusal(f"This must be a map from the names of up to {MOST} packages.")
    for name, entry in entries.items():
        fields = {} if entry is None else entry
        if not NAME.fullmatch(name) or name in (Source.PROJECT, Source.IDENTITIES):
            raise refusal(f'"{name}" cannot name a package.', name)
        if not isinstance(fields, dict) or fields.keys() - {"git", "revision"}:
            raise refusal("A package has nothing but `git` and `revision`.", name)
        for key in (key for key, value in fields.items() if not isinstance(value, str)):
            raise refusal("This must be text. Put it in quotes.", name, key)
        try:
            if "git" in fields and remotes.parse(fields["git"]).scheme == "ssh":
                raise Refused("SSH needs a key, so add this package to the network by name.")
        except Refused as fault:
            raise refusal(str(fault), name, "git") from None
        yield Listed(name, **fields)
