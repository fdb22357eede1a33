"""The templates that ship with Stackyard."""

from pathlib import Path
from typing import Final, Literal, NamedTuple

from stacks.language.bundle import Bundle, entry_candidates


class Entry(NamedTuple):
    slug: str
    """Also the name of its file, before `.yaml`, or of its folder."""
    title: str
    description: str
    dialect: Literal["cfn", "hot", "tosca"]


_TWO_TIER: Final = "A web node serves a page with data from a second node. Needs no internet."
_ENTRIES: Final = (
    Entry("two-tier-cloudformation", "Two nodes, in CloudFormation", _TWO_TIER, "cfn"),
    Entry(
        "cfn-init-cloudformation",
        "A site and its database, by cfn-init",
        "Two nodes set themselves up from metadata, and follow its changes. Needs no internet.",
        "cfn",
    ),
    Entry("two-tier-heat", "Two nodes, in Heat", _TWO_TIER, "hot"),
    Entry(
        "three-tier-tosca",
        "A site and its database, in TOSCA",
        "A CSAR whose scripts, playbook and manifest set up two nodes. Needs no internet.",
        "tosca",
    ),
)


def entries() -> list[Entry]:
    return list(_ENTRIES)


def bundle(slug: str) -> Bundle:
    """Raises KeyError for a slug that is not in the catalog."""
    if slug not in (entry.slug for entry in _ENTRIES):
        raise KeyError(slug)
    root, name = Path(__file__).with_name(slug), f"{slug}.yaml"
    if not root.is_dir():
        return Bundle(name, {name: root.with_name(name).read_bytes()})
    paths = sorted(path for path in root.rglob("*") if path.is_file())
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    return Bundle(entry_candidates(files)[0], files)
