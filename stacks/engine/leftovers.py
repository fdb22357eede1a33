"""What a deploy no longer needs, and what the policies say is to become of it."""

from collections.abc import Collection, Mapping
from enum import Enum

from nodes.models import Asset
from stacks.engine.records import Records, Version, within
from stacks.language.values import revealed
from stacks.resources.base import MAIN


class Fate(Enum):
    DELETE = "Delete"
    SNAPSHOT = "Snapshot"
    RETAIN = "Retain"


def destroys_data(asset: Asset, fate: Fate) -> bool:
    exists = asset.was_ready and asset.state != Asset.State.MISSING
    return fate is Fate.DELETE and asset.spec.holds_data and exists


def fates(
    records: Records,
    kept: Collection[str],
    staying: Mapping[str, Mapping[str, object]],
    going_back: bool = False,
    leave: Collection[str] = (),
) -> dict[str, Fate]:
    """For each asset that is not `kept`, by id. `staying` is what the revision declares, by path;
    `leave` names resources that are to stay behind whatever their policy."""
    leaving = {key: asset for key, asset in records.assets.items() if key not in kept}
    found = {}
    for key, asset in leaving.items():
        versions = records.versions(asset.label)
        version = next((each for each in versions if each["id"] == asset.memo["version"]), None)
        if any(within(asset.label, path) for path in leave):
            found[key] = Fate.RETAIN
        elif version and asset.was_ready and asset.memo["part"] == MAIN:
            found[key] = _by_policy(
                asset, version, versions[-1], staying.get(asset.label), going_back
            )
        else:
            found[key] = Fate.DELETE
    _keep_links_of_retained(leaving, found)
    return found


def _by_policy(
    asset: Asset,
    version: Version,
    current: Version,
    successor: Mapping[str, object] | None,
    going_back: bool,
) -> Fate:
    if asset.state == Asset.State.MISSING:
        return Fate.DELETE
    if successor and revealed(successor.get("external_id")) == asset.outside_id:
        return Fate.RETAIN  # The template still names it, and only stops managing it.
    own = version["declared"]
    if successor and not going_back:
        policies = [successor.get("replace_policy")]
    elif successor or version is not current:
        policies = [own.get("deletion_policy"), current["declared"].get("replace_policy")]
    else:
        policies = [own.get("deletion_policy")]
    if "Retain" in policies or ("RetainExceptOnCreate" in policies and not going_back):
        return Fate.RETAIN
    return Fate.SNAPSHOT if "Snapshot" in policies and asset.spec.holds_data else Fate.DELETE


def _keep_links_of_retained(leaving: Mapping[str, Asset], found: dict[str, Fate]) -> None:
    """A retained server keeps its retained volume attached."""
    going = {a.outside_id for key, a in leaving.items() if found[key] is not Fate.RETAIN}
    retained = {a.memo["version"] for key, a in leaving.items() if found[key] is Fate.RETAIN}
    for key, asset in leaving.items():
        if (
            asset.was_ready
            and asset.memo["version"] in retained
            and going.isdisjoint(asset.spec.uses())
        ):
            found[key] = Fate.RETAIN
