"""Finds a provider's machines that no asset holds, and makes nodes of them."""

import uuid
from collections.abc import Sequence
from functools import partial

from django.db.models import QuerySet

from nodes.assets.calls import with_retries
from nodes.assets.lifecycle import Lifecycle
from nodes.assets.mirror import node_of
from nodes.control.images import listed
from nodes.control.models import Sighting
from nodes.control.rules import TAKEN_IN
from nodes.drivers.contract import Machine
from nodes.drivers.kinds import Server
from nodes.models import OWN, AbandonedMarker, Asset, Node, Provider


def subject(provider: Provider) -> str:
    return f"discover:{provider.id}"


def _servers(provider: Provider) -> QuerySet[Asset]:
    """Of every provider with its driver, since two may share an account."""
    return Asset.objects.filter(kind=Server.kind, provider__driver=provider.driver)


def free(provider: Provider) -> QuerySet[Sighting]:
    return provider.sightings.exclude(outside_id__in=_servers(provider).values("outside_id"))


async def discover(lifecycle: Lifecycle) -> None:
    run, provider = lifecycle.run, lifecycle.provider
    ask = partial(run.read, lifecycle.driver.discover)
    machines = await with_retries(run, provider.name, ask, tries=3)
    sightings = [
        Sighting.of(provider, each, run.clean(each.name)) for each in _unheld(provider, machines)
    ]
    run.ledger.then(provider.sightings.all().delete)
    run.ledger.then(partial(Sighting.objects.bulk_create, sightings))
    run.event(provider.name, "", f"Machines: {len(machines)}. Not yet nodes: {len(sightings)}.")


def _unheld(provider: Provider, machines: Sequence[Machine]) -> list[Machine]:
    """One that is still being made, or is a late duplicate, is known only by its marker."""
    held = {word for row in _servers(provider).values_list("outside_id", "marker") for word in row}
    held |= set(AbandonedMarker.objects.values_list("marker", flat=True))
    return [
        each for each in machines if not held.intersection(filter(None, (each.id, each.attempt)))
    ]


def take_in(provider: Provider, sightings: Sequence[Sighting]) -> list[Node]:
    """Only writes records. The caller holds a transaction."""
    images = {offer.id: offer.name for offer in listed(provider) if offer.id}
    assets = [asset_of(each, images.get(each.image) or each.image) for each in sightings]
    Asset.objects.bulk_create(assets)
    provider.sightings.filter(id__in=[each.id for each in sightings]).delete()
    return Node.objects.bulk_create(node_of(asset, provider, str) for asset in assets)


def asset_of(seen: Sighting, image: str) -> Asset:
    asset = Asset(
        id=(node_id := uuid.uuid4()),
        provider_id=seen.provider_id,
        owner=f"{OWN}{node_id}",
        label=seen.name,
        state=Asset.State.READY,
        was_ready=True,
        outside_id=seen.outside_id,
        facts=seen.facts,
        memo={TAKEN_IN: True, "asked": {"image": {"shown": image}}},
    )
    asset.want(Server(name=seen.name, image=seen.image or None, flavor=seen.flavor))
    return asset
