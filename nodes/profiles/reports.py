"""Profiles as pages, the API and commands show them: never with a secret."""

from typing import Any, cast

from typing_extensions import TypedDict

from nodes.control.reports import NamedNode
from nodes.groups import marks
from nodes.groups.layers import leaves
from nodes.groups.marks import Tree
from nodes.profiles import resolving
from nodes.profiles.importing import Outcome
from nodes.profiles.spellings import NEEDS_A_TEMPLATE, WITHOUT_EFFECT
from project.jobs.models import Job
from project.networks.models import Network

LISTED = ("provider", "image", "flavor", "groups")


class ProfileSummary(TypedDict):
    name: str
    extends: str
    provider: Any
    image: Any
    flavor: Any
    groups: Any


class ProfileDetail(TypedDict):
    name: str
    extends: str
    version: int
    extended_by: list[str]
    options: Any
    resolved: Any
    values: list[Tree]


def profiles(network: Network) -> list[ProfileSummary]:
    stored, trees = resolving.profiles_of(network), {"": dict.fromkeys(LISTED)}
    seen: set[str] = set()
    for name in stored:
        for each in resolving.parents_first(stored, name, seen):
            above = trees[each.extends]
            trees[each.name] = {key: each.options.get(key, above[key]) for key in LISTED}
    rows = [{"name": name, "extends": each.extends, **trees[name]} for name, each in stored.items()]
    return cast(list[ProfileSummary], rows)


def profile(network: Network, name: str) -> ProfileDetail:
    stored = resolving.profiles_of(network)
    tree, origins = resolving.resolve(stored, name)
    return {
        "name": name,
        "extends": stored[name].extends,
        "version": stored[name].version,
        "extended_by": [each.name for each in stored.values() if each.extends == name],
        "options": marks.hidden(stored[name].options),
        "resolved": marks.masked(tree),
        "values": [
            {
                "name": marks.dotted(path),
                "value": marks.masked(value),
                "from": origins[path],
                "note": _note(str(path[0]), value),
            }
            for path, value in leaves(tree)
            if value != {}
        ],
    }


def _note(option: str, value: object) -> str:
    if option in WITHOUT_EFFECT:
        return "no effect"
    if option in NEEDS_A_TEMPLATE:
        return "stops a launch"
    return "needs a value" if marks.is_unset(value) else ""


def imported(outcome: Outcome) -> Tree:
    return {
        "changes": outcome.changes,
        "diagnostics": [each.as_json() for each in outcome.diagnostics],
    }


def launched(job: Job) -> list[NamedNode]:
    return [{"id": node_id, "name": name} for node_id, name in job.payload["names"].items()]
