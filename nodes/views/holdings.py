"""The pages of volumes and of public addresses."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from nodes.drivers import kinds
from nodes.models import OWN, Asset, Node
from nodes.states.running.volumes import NAME
from project.jobs.masking import Masker
from project.networks.access import Access
from project.views.guard import network_view
from project.views.live import live_page
from project.views.paging import page_of

SETTLED = (Asset.State.READY, Asset.State.FAILED, Asset.State.MISSING)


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


@network_view()
def volumes(request: HttpRequest, access: Access) -> HttpResponse:
    return _page(request, access, "nodes/volumes.html", kinds.Volume, kinds.Snapshot)


@network_view()
def addresses(request: HttpRequest, access: Access) -> HttpResponse:
    return _page(request, access, "nodes/addresses.html", kinds.PublicAddress)


def all_volumes(access: Access, **filters: Any) -> list[Holding]:
    assets = _assets(access, kinds.Volume).filter(**filters).select_related("provider")
    return _holdings(access, list(assets.order_by("created_at", "id")))


def _assets(access: Access, *specs: type[kinds.Spec]) -> QuerySet[Asset]:
    return Asset.objects.filter(
        provider__network=access.network, kind__in=[spec.kind for spec in specs]
    )


def _page(
    request: HttpRequest, access: Access, template: str, *specs: type[kinds.Spec]
) -> HttpResponse:
    assets = _assets(access, *specs).select_related("provider").defer("provider__settings")
    page = page_of(request, assets.order_by("-created_at", "id"))
    rows = _holdings(access, list(page))
    state = [(row.asset.id, row.asset.since, row.owner, row.node) for row in rows]
    busy = any(asset.state not in SETTLED for asset in page)
    return live_page(
        request, template, lambda: {"page": page, "rows": rows}, state=state, busy=busy
    )


def _holdings(access: Access, assets: list[Asset]) -> list[Holding]:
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
