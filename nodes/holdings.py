"""A network's volumes and public addresses, each with the node that has it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from nodes.drivers import kinds
from nodes.models import OWN, Asset, Node
from nodes.states.running.volumes import NAME
from project.jobs.masking import Masker
from project.networks.access import Access


@dataclass
class Holding:
    asset: Asset
    name: str
    node: Node | None = None
    device: str = ""

    @property
    def owner(self) -> str:
        return self.asset.owner

    @property
    def is_free_volume(self) -> bool:
        """Whether it belongs to no stack, so that states may move and delete it by its name."""
        is_free = not self.owner or self.owner.startswith(OWN)
        return self.asset.kind == kinds.Volume.kind and is_free and bool(NAME.fullmatch(self.name))


def all_volumes(access: Access, **filters: Any) -> list[Holding]:
    assets = _assets(access, kinds.Volume).filter(**filters).select_related("provider")
    return holdings(access, list(assets.order_by("created_at", "id")))


def _assets(access: Access, *specs: type[kinds.Spec]) -> QuerySet[Asset]:
    return Asset.objects.filter(
        provider__network=access.network, kind__in=[spec.kind for spec in specs]
    )


def holdings(access: Access, assets: list[Asset]) -> list[Holding]:
    rows = [Holding(each, Masker(each.secrets)(each.wanted.get("name", ""))) for each in assets]
    nodes = access.network.nodes.all()
    by_address = {row.asset.facts.get("address"): row for row in rows}
    for node in nodes.filter(public_address__in=filter(None, by_address)):
        row = by_address[node.public_address]
        row.node = node if node.provider_id == row.asset.provider_id else row.node
    by_id = {row.asset.outside_id: row for row in rows if row.asset.kind == kinds.Volume.kind}
    # A spec is encrypted, so the database cannot pick the attachments of these volumes.
    links: Iterable[Any] = (
        _assets(access, kinds.Attachment).only("wanted", "facts") if by_id else ()
    )
    ours = [link for link in links if link.wanted["volume"] in by_id]
    servers = nodes.filter(asset__outside_id__in=[link.wanted["server"] for link in ours])
    by_server = {
        node.asset.outside_id: node for node in servers.select_related("asset") if node.asset
    }
    for link in ours:
        row = by_id[link.wanted["volume"]]
        row.node, row.device = by_server.get(link.wanted["server"]), link.facts.get("device", "")
    return rows


def listed(access: Access, *specs: type[kinds.Spec]) -> QuerySet[Asset]:
    assets = _assets(access, *specs).select_related("provider").defer("provider__settings")
    return assets.order_by("-created_at", "id")
