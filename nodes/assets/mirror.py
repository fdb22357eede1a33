"""Keeps a node's row in step with its asset."""

from collections.abc import Callable

from nodes.models import Asset, Node, Provider


def node_of(asset: Asset, provider: Provider, mask: Callable[[str], str]) -> Node:
    facts, wanted = asset.facts, asset.wanted
    status = asset.state
    if status == Asset.State.READY:
        status = "running" if facts.get("running", True) else "stopped"
        status = facts.get("lease") or status  # An existing machine's, while it is not free.
    asked = asset.memo.get("asked", {})
    return Node(
        id=asset.id,
        network_id=provider.network_id,
        provider_id=provider.id,
        asset_id=asset.id,
        owner=asset.owner,
        name=mask(wanted["name"]),
        status=status,
        image=mask(asked.get("image", {}).get("shown", wanted["image"] or "")),
        flavor=mask(wanted["flavor"]),
        key_name=mask(asked.get("key_name", {}).get("shown", wanted["key_name"] or "")),
        address=facts.get("address", ""),
        public_address=facts.get("floating_address") or facts.get("public_address", ""),
        user=facts.get("user", ""),
        host_key=facts.get("host_key", ""),
        links=facts.get("links", []),
        created_at=asset.created_at,
    )
