"""The lines of a plan: each resource's action, and the reason for it in words."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from nodes.models import Asset
from stacks.engine.diff import Difference
from stacks.engine.leftovers import Fate, destroys_data
from stacks.engine.matching import Part
from stacks.engine.plan import Action, Change, Plan
from stacks.engine.records import Records, Version, within
from stacks.language.scope import Definition
from stacks.language.values import marked_like
from stacks.resources.base import MAIN, Instance

FATE_NOTES = {
    Fate.RETAIN: "The {kind} {id} stays, and no longer belongs to the stack.",
    Fate.SNAPSHOT: "A snapshot of the {kind} {id} is taken before it goes.",
}
WHY_AGAIN = {
    Asset.State.MISSING: "it is gone from the provider",
    Asset.State.FAILED: "it failed",
    Asset.State.DELETING: "its removal had begun",
}


@dataclass
class Findings:
    """What a resource's parts add to its line of the plan."""

    known: bool
    """Its attributes can be told."""
    differences: list[Difference] = field(default_factory=list)
    reason: str = ""
    remade: bool = False


def add_change(
    plan: Plan, records: Records, definition: Definition, version: Version | None, found: Findings
) -> None:
    versions = records.versions(definition.path)
    differences = found.differences
    causes = [each for each in differences if each.replaces]
    if not any(each["done"] for each in versions):
        action, reason = Action.CREATE, "it is not made yet" if versions else "it is new"
        differences = [
            Difference(name, None, new)
            for name, new in plan.declared[definition.path]["properties"].items()
        ]
    elif version is None and (certain := [each for each in causes if each.certain]):
        action, reason = Action.REPLACE, f"{_names(certain)} cannot change in place"
    elif version is None:
        action, reason = Action.MAY_REPLACE, f"{_names(causes)} will be known only later"
    elif found.remade or not version["done"]:
        action, reason = Action.REPLACE, found.reason or "its replacement is not finished"
    elif version is not versions[-1]:
        action, reason = Action.UPDATE, "the earlier one, which is still there, is used again"
        differences = [each._replace(replaces=False) for each in differences]
    elif differences or found.reason:
        action, reason = Action.UPDATE, found.reason or f"{_names(differences)} changed"
    else:
        return
    path = definition.path
    plan.changes[path] = Change(path, definition.type, action, reason, differences)


def add_dropped(plan: Plan, records: Records, leave: Collection[str]) -> None:
    retained = {
        records.assets[key].label for key, fate in plan.fates.items() if fate is Fate.RETAIN
    }
    for path, resource in records.resources.items():
        if path in plan.declared or not resource.versions:
            continue
        if any(within(path, top) for top in plan.unexpanded):
            action, reason = Action.MAY_REPLACE, "the members are known only later"
        elif path in retained:
            asked = any(within(path, top) for top in leave)
            action, reason = Action.RETAIN, "it was named" if asked else "its policy says so"
        else:
            action = Action.DELETE
            reason = "it is no longer wanted" if plan.declared else "the stack is emptied"
        plan.changes[path] = Change(path, resource.type, action, reason, [])


def add_fates(plan: Plan, records: Records) -> None:
    for key, fate in plan.fates.items():
        asset = records.assets[key]
        path, kind = asset.label, asset.kind.replace("_", " ")
        if path not in plan.changes:
            resource = records.resources.get(path)
            reason = f"a {kind} that it no longer needs is still there"
            plan.changes[path] = Change(
                path, resource.type if resource else kind, Action.UPDATE, reason, []
            )
        change = plan.changes[path]
        if destroys_data(asset, fate):
            change.data_loss, disks = True, "" if asset.spec.holds_data else ", with its data disks"
            change.notes += (f"What goes is the {kind} {asset.outside_id}{disks}.",)
            plan.losses[key] = path
        elif fate in FATE_NOTES:
            change.notes += (FATE_NOTES[fate].format(kind=kind, id=asset.outside_id),)
        elif asset.kind == "server" and asset.state == Asset.State.READY:
            change.notes += ("What is on the server's own disk goes with it.",)


def explain(it: Instance, part: Part, found: Findings) -> None:
    """Accounts for work that no changed property accounts for."""
    asset = part.asset or part.former
    if asset is None:
        found.remade |= part.name == MAIN
        found.reason = found.reason or ("" if found.differences else "a part of it is not made yet")
    elif asset.state in WHY_AGAIN:
        found.remade |= part.name == MAIN
        found.reason = WHY_AGAIN[Asset.State(asset.state)]
    elif asset.state != Asset.State.READY:
        found.reason = "an earlier change was not finished"
    elif drifted := [name for name in part.changes if name in asset.unsure]:
        found.reason = "it was changed at the provider"
        _add_differences(it, part, found, drifted)
    elif "tags" in part.changes:  # The stack's tags are in no property.
        _add_differences(it, part, found, ["tags"])
    elif not found.differences:
        found.reason = f"what {', '.join(part.changes)} refers to has changed"


def _add_differences(it: Instance, part: Part, found: Findings, fields: list[str]) -> None:
    named = {each.name for each in found.differences}
    for name in fields:
        if (source := it.type.sources.get(name, name)) not in named:
            pair = (marked_like(it.marked.get(source), each) for each in part.changes[name])
            found.differences.append(Difference(source, *pair))


def _names(differences: Iterable[Difference]) -> str:
    return ", ".join(each.name for each in differences)
