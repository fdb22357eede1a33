"""A network's volumes and public addresses, each with the node that has it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q, QuerySet

from nodes.drivers import kinds
from nodes.models import Asset, Node, is_in_no_stack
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
        is_free = is_in_no_stack(self.owner)
        return self.asset.kind == kinds.Volume.kind and is_free and bool(NAME.fullmatch(self.name))


def all_volumes(access: Access, *conditions: Q, **filters: Any) -> list[Holding]:
    return holdings(access, _volumes(access, *conditions, **filters))


def volumes_of(access: Access, node: Node) -> list[Holding]:
    links = _attachments(access, "server", [node.asset.outside_id] if node.asset else [])
    devices = {link.wanted["volume"]: link.facts.get("device", "") for link in links}
    found = _volumes(access, provider=node.provider_id, outside_id__in=devices)
    return [Holding(each, _name(each), node, devices[each.outside_id]) for each in found]


def _volumes(access: Access, *conditions: Q, **filters: Any) -> list[Asset]:
    return list(
        listed(access, kinds.Volume).filter(*conditions, **filters).order_by("created_at", "id")
    )


def _name(asset: Asset) -> str:
    return Masker(asset.secrets)(asset.wanted.get("name", ""))


def _attachments(access: Access, end: str, among: Collection[str]) -> list[Asset]:
    """A spec is encrypted, so the database cannot pick them by their volume or server."""
    specs = _assets(access, kinds.Attachment).values_list("id", "wanted") if among else ()
    ours = [key for key, wanted in specs if wanted[end] in among]
    return list(Asset.objects.only("wanted", "facts").in_bulk(ours).values())


def _assets(access: Access, *specs: type[kinds.Spec]) -> QuerySet[Asset]:
    return Asset.objects.filter(
        provider__network=access.network, kind__in=[spec.kind for spec in specs]
    )


def holdings(access: Access, assets: list[Asset]) -> list[Holding]:
    rows = [Holding(each, _name(each)) for each in assets]
    nodes = access.network.nodes.all()
    by_address = {row.asset.facts.get("address"): row for row in rows}
    for node in nodes.filter(public_address__in=filter(None, by_address)):
        row = by_address[node.public_address]
        row.node = node if node.provider_id == row.asset.provider_id else row.node
    by_id = {row.asset.outside_id: row for row in rows if row.asset.kind == kinds.Volume.kind}
    ours = _attachments(access, "volume", by_id)
    servers = Asset.objects.filter(outside_id__in=[link.wanted["server"] for link in ours])
    held = nodes.filter(asset__in=servers).annotate(server=F("asset__outside_id"))
    by_server = {node.server: node for node in held} if ours else {}
    for link in ours:
        row = by_id[link.wanted["volume"]]
        row.node, row.device = by_server.get(link.wanted["server"]), link.facts.get("device", "")
    return rows


def listed(access: Access, *specs: type[kinds.Spec]) -> QuerySet[Asset]:
    assets = (
        _assets(access, *specs)
        .select_related("provider")
        .defer("provider__settings", "provider__offers", "unsure", "memo")
    )
    return assets.order_by("-created_at", "id")
