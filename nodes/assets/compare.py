"""Compares specs, so that neither order nor spelling counts as a change."""

import json
from collections.abc import Mapping
from typing import Any

from nodes.drivers.kinds import Spec
from nodes.models import Asset

UNORDERED = frozenset(
    {
        "rules",
        "security_groups",
        "authorized_keys",
        "managed_policies",
        "groups",
        "other_addresses",
        "host_routes",
        "pools",
    }
)


def _comparable(name: str, value: Any) -> object:
    if name in UNORDERED and value is not None:
        return {json.dumps(item, sort_keys=True) for item in value}
    return value


def differences(present: Mapping[str, Any], spec: Spec) -> dict[str, tuple[Any, Any]]:
    """The present and the wanted value of each field in which they differ."""
    wanted = spec.model_dump(mode="json")
    return {
        name: (value, wanted[name])
        for name, value in present.items()
        if _comparable(name, value) != _comparable(name, wanted[name])
    }


def irreversible(asset: Asset, spec: Spec) -> Mapping[str, str]:
    """Where the asset's spec left a choice to the provider, what that chose counts."""
    present = asset.present
    chosen = {name: fact for name, fact in asset.facts.items() if present.get(name) is None}
    return spec.irreversible(present | chosen) if asset.outside_id else {}


def drift(actual: Mapping[str, Any], spec: Spec) -> dict[str, Any]:
    """What the provider has otherwise than asked. Where the spec left the choice to the provider,
    whatever it chose is right."""
    found = differences(actual, spec)
    return {
        name: value
        for name, (value, wanted) in found.items()
        if wanted is not None and name not in spec.hints - {"size"}
    }
