"""What a deploy no longer needs, and what the policies say is to become of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from nodes.models import Asset
from stacks.engine.records import Declared, Records, Version, parent_of, within
from stacks.language.values import revealed
from stacks.resources.base import MAIN

# From the least safe to the safest.
POLICIES = (None, "Snapshot", "RetainExceptOnCreate", "Retain")


class Fate(Enum):
    DELETE = "Delete"
    SNAPSHOT = "Snapshot"
    RETAIN = "Retain"


@dataclass(frozen=True)
class Occasion:
    leave: Collection[str] = ()
    """Resources that are to stay behind whatever their policy."""
    undoing_since: datetime | None = None
    """In a rollback, when the stack last succeeded. What was made since is being undone."""

    def undoes(self, asset: Asset) -> bool:
        return self.undoing_since is not None and asset.created_at > self.undoing_since


def destroys_data(asset: Asset, fate: Fate) -> bool:
    exists = asset.was_ready and asset.state != Asset.State.MISSING
    return fate is Fate.DELETE and asset.spec.takes_data_with_it and exists


def fates(
    records: Records, kept: Collection[str], staying: Mapping[str, Declared], occasion: Occasion
) -> dict[str, Fate]:
    """For each asset that is not `kept`, by id. `staying` is what the revision declares."""
    leaving = {key: asset for key, asset in records.assets.items() if key not in kept}
    found = {key: _fate(asset, records, staying, occasion) for key, asset in leaving.items()}
    _keep_links_of_retained(leaving, found)
    return found


def _fate(
    asset: Asset, records: Records, staying: Mapping[str, Declared], occasion: Occasion
) -> Fate:
    if any(within(asset.label, path) for path in occasion.leave):
        return Fate.RETAIN
    versions, successor = records.versions(asset.label), staying.get(asset.label)
    version = next((each for each in versions if each["id"] == asset.memo["version"]), None)
    if version is None or not asset.was_ready or asset.state == Asset.State.MISSING:
        return Fate.DELETE
    if successor and revealed(successor.get("external_id")) == asset.outside_id:
        return Fate.RETAIN  # The template still names it, and only stops managing it.
    undone = occasion.undoes(asset)
    policies = _of_ancestors(asset.label, records, staying)
    if asset.memo["part"] == MAIN:
        policies += _own(asset, version, records, successor, undone)
    if _retains(policies, undone):
        return Fate.RETAIN
    return Fate.SNAPSHOT if "Snapshot" in policies and asset.spec.holds_data else Fate.DELETE


def is_retained(
    path: str,
    version: Version,
    records: Records,
    staying: Mapping[str, Declared],
    occasion: Occasion,
) -> bool:
    """For a version that goes and has no thing: whether what it did is to be left as it is."""
    own = (
        staying[path].get("replace_policy")
        if path in staying
        else version["declared"].get("deletion_policy")
    )
    policies = [own, *_of_ancestors(path, records, staying)]
    undone = occasion.undoing_since is not None
    return _retains(policies, undone) or any(within(path, top) for top in occasion.leave)


def _retains(policies: Collection[str | None], undone: bool) -> bool:
    return "Retain" in policies or ("RetainExceptOnCreate" in policies and not undone)


def _own(
    asset: Asset, version: Version, records: Records, successor: Declared | None, undone: bool
) -> list[str | None]:
    versions = records.versions(asset.label)
    deletion = version["declared"].get("deletion_policy")
    replacement = versions[-1]["declared"].get("replace_policy")
    if not successor:
        return [deletion] if version is versions[-1] else [deletion, replacement]
    if not undone:
        return [successor.get("replace_policy")]
    # Where the old one had to go first, this one must go first too, for the old to come back.
    alone = not any(records.assets_of(each["id"]) for each in versions if each is not version)
    return [replacement] if alone and list(asset.spec.claims()) else [deletion, replacement]


def _of_ancestors(path: str, records: Records, staying: Collection[str]) -> list[str | None]:
    """A nested stack or a group that is retained keeps all its members."""
    policies = []
    while (path := parent_of(path)) and path not in staying:
        policies += [
            each["declared"].get("deletion_policy") for each in records.versions(path)[-1:]
        ]
    return policies


def _keep_links_of_retained(leaving: Mapping[str, Asset], found: dict[str, Fate]) -> None:
    """A retained server keeps its retained volume attached."""
    going = {a.outside_id for key, a in leaving.items() if found[key] is not Fate.RETAIN}
    retained = {a.memo["version"] for key, a in leaving.items() if found[key] is Fate.RETAIN}
    for key, asset in leaving.items():
        is_of_retained = asset.was_ready and asset.memo["version"] in retained
        if is_of_retained and going.isdisjoint(asset.spec.uses()):
            found[key] = Fate.RETAIN


def harden(version: Version, declared: Declared) -> str:
    """Gives the version a safer deletion policy at once, so that it holds even if the deploy
    fails. Returns the policy if it is new."""
    old, new = version["declared"].get("deletion_policy"), declared.get("deletion_policy")
    if new is None or POLICIES.index(new) <= POLICIES.index(old):
        return ""
    version["declared"]["deletion_policy"] = new
    return new
