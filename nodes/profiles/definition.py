"""This area's part of a network's export and import."""

from nodes.groups import marks
from nodes.groups.marks import Path, Tree
from nodes.profiles.importing import Import
from nodes.profiles.spellings import takes_text
from project.documents.diagnostics import Severity
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Network


def is_text(path: Path) -> bool:
    """Of a path in the whole definition."""
    return path[:1] == ("profiles",) and takes_text(path[2:])


def dump(network: Network) -> Tree:
    """As a profiles file has them, with secrets hidden."""
    return {
        each.name: marks.hidden(each.options) | ({"extends": each.extends} if each.extends else {})
        for each in network.profiles.all()
    }


def load(access: Access, entries: Tree) -> list[str]:
    """Leaves alone the profiles that it does not name."""
    work = Import(access, entries)
    work.run()
    for severity, _, message in work.remarks:
        if severity is not Severity.WARNING:
            raise Refused(f"profile {message}")
    return work.changes
