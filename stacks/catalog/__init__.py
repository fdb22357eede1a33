"""The templates that ship with Stackyard."""

from importlib.resources import files
from typing import Final, Literal, NamedTuple

from stacks.language.bundle import Bundle


class Entry(NamedTuple):
    slug: str
    """Also the name of its file, before `.yaml`."""
    title: str
    description: str
    dialect: Literal["cfn", "hot"]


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
)


def entries() -> list[Entry]:
    return list(_ENTRIES)


def bundle(slug: str) -> Bundle:
    """Raises KeyError for a slug that is not in the catalog."""
    if slug not in (entry.slug for entry in _ENTRIES):
        raise KeyError(slug)
    name = f"{slug}.yaml"
    return Bundle(name, {name: files(__name__).joinpath(name).read_bytes()})
