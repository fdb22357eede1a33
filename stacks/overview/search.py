"""Finds a network's stacks, nodes and public addresses by a part of a name or address."""

from typing import Any, Final, NamedTuple

from nodes.drivers import kinds
from nodes.groups import search as nodes
from nodes.models import Asset
from project.errors import Refused
from project.networks.models import Network

LONGEST: Final = 200
MOST_SHOWN: Final = 25


class Found(NamedTuple):
    total: int
    first: list[Any]


def search(network: Network, text: str) -> dict[str, Found]:
    if len(text) > LONGEST:
        raise Refused(f"A search can be {LONGEST} characters long at most.")
    ids = nodes.Filters(q=text).ids(network)  # This refuses control characters, for all three.
    stacks = network.stacks.live().filter(name__icontains=text)
    shown = stacks.select_related("provider").defer("outputs", "drift")[:MOST_SHOWN]
    addresses = _addresses(network, text)
    return {
        "stacks": Found(stacks.count(), list(shown)),
        "nodes": Found(ids.count(), nodes.rows(network, ids[:MOST_SHOWN])),
        "addresses": Found(len(addresses), addresses[:MOST_SHOWN]),
    }


def _addresses(network: Network, text: str) -> list[Asset]:
    """Facts are encrypted, so the database cannot search them."""
    assets = Asset.objects.filter(provider__network=network, kind=kinds.PublicAddress.kind)
    return [
        each
        for each in assets.only("facts", "owner", "state").order_by("created_at", "id")
        if text.lower() in (each.facts.get("address") or "").lower()
    ]
