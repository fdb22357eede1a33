"""Compares a stack's assets with what the provider really has.

What it finds is noted on the assets, so the next plan of the same revision is the repair.
"""

from collections import defaultdict
from functools import partial
from typing import Any

from django.db.models import F
from django.utils import timezone

from nodes.assets import compare
from nodes.assets.calls import with_retries
from nodes.drivers.contract import State, Thing
from nodes.models import Asset
from project.jobs.models import Level
from project.jobs.run import Failure, Run
from stacks.engine.attempt import Attempt
from stacks.engine.records import Records
from stacks.engine.request import Request
from stacks.engine.secrecy import marked_outputs, shown
from stacks.language.values import Value, is_known, marked_like
from stacks.models import Stack
from stacks.resources import TYPES

OVERTAKEN = "The stack was changed during the check. Check again."
# These are too long to show, and may hold secrets in forms that masking cannot know.
WITHHELD = frozenset({"user_data"})


async def check_drift(run: Run) -> None:
    attempt = Attempt(run, Request.model_validate(run.job.payload))
    stack = attempt.stack
    if stack is None or stack.version != attempt.request.version:
        raise Failure(OVERTAKEN)
    by_kind = defaultdict(list)
    for asset in attempt.records.assets.values():
        if asset.was_ready and asset.state != Asset.State.DELETING:
            by_kind[asset.kind].append(asset)
    findings, changed, known = [], [], {}
    for kind, assets in by_kind.items():
        read = partial(
            run.read, attempt.lifecycle.driver.handlers[kind].read, [a.outside_id for a in assets]
        )
        things = await with_retries(run, stack.name, read)
        for asset in assets:
            before = (asset.state, asset.unsure, asset.facts)
            findings += _observe(attempt, asset, things.get(asset.outside_id))
            if before != (asset.state, asset.unsure, asset.facts):
                changed.append(asset)
                known[asset.id] = before[-1]
    outputs = await _fresh_outputs(attempt, stack)

    def store() -> None:
        if not Stack.objects.filter(id=stack.id, version=stack.version).update(
            drift=findings,
            drifted=bool(findings),
            drift_checked_at=timezone.now(),
            outputs=outputs,
            version=F("version") + (1 if changed else 0),
        ):
            raise Failure(OVERTAKEN)

    stored = dict(Asset.objects.filter(owner=stack.key).values_list("id", "facts"))
    for asset in changed:
        if stored.get(asset.id, known[asset.id]) != known[asset.id]:  # A node action was quicker.
            asset.facts = stored[asset.id]
        attempt.lifecycle.save(asset)
    for finding in findings:
        run.event(
            finding["resource"],
            finding["status"],
            ", ".join(f["name"] for f in finding["fields"]),
            Level.WARNING,
        )
    run.event(stack.name, "DRIFTED" if findings else "IN_SYNC")
    run.remember(drift=findings)
    run.at_once(store)


def _observe(attempt: Attempt, asset: Asset, thing: Thing | None) -> list[dict[str, Any]]:
    def show(name: str, value: Value) -> Value:
        return shown(marked_like(_source(attempt.records, asset, name), value), attempt.run.mask)

    finding = {"resource": asset.label, "kind": asset.kind, "id": asset.outside_id}
    if thing is None:
        asset.state = Asset.State.MISSING
        return [finding | {"status": "DELETED", "fields": []}]
    if thing.state is State.FAILED:
        broken = {"name": "state", "expected": "ready", "actual": attempt.run.clean(thing.message)}
        return [finding | {"status": "FAILED", "fields": [broken]}]
    if asset.state == Asset.State.MISSING:
        asset.state = Asset.State.READY
    if thing.state is State.READY:
        asset.learn(thing.facts)
    asset.unsure = compare.drift(thing.actual, asset.spec)
    fields = [
        {"name": name, "expected": "(withheld)", "actual": "(changed)"}
        if name in WITHHELD
        else {
            "name": name,
            "expected": show(name, asset.wanted[name]),
            "actual": show(name, actual),
        }
        for name, actual in asset.unsure.items()
    ]
    return [finding | {"status": "MODIFIED", "fields": fields}] if fields else []


def _source(records: Records, asset: Asset, field: str) -> Value:
    """The marked property that a field of the asset was made of."""
    for version in records.versions(asset.label):
        if version["id"] == asset.memo["version"]:
            name = TYPES[version["type"]].sources.get(field, field)
            return version["declared"]["properties"].get(name)
    return None


async def _fresh_outputs(attempt: Attempt, stack: Stack) -> dict[str, Any]:
    """An output that rests on something that is gone keeps its last value."""
    outputs: dict[str, Any] = stack.outputs
    if not outputs or stack.revision_id != stack.good_revision_id:
        return outputs
    await attempt.load()
    planned = marked_outputs((await attempt.plan(live=True)).outputs, attempt.urls)
    return outputs | {name: each for name, each in planned.items() if is_known(each)}
