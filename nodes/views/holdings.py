"""The pages of volumes and of public addresses."""

from django.http import HttpRequest, HttpResponse

from nodes.drivers import kinds
from nodes.holdings import holdings, listed
from nodes.models import Asset
from project.networks.access import Access
from project.views.guard import network_view
from project.views.live import live_page
from project.views.paging import page_of

SETTLED = (Asset.State.READY, Asset.State.FAILED, Asset.State.MISSING)


@network_view()
def volumes(request: HttpRequest, access: Access) -> HttpResponse:
    return _page(request, access, "nodes/volumes.html", kinds.Volume, kinds.Snapshot)


@network_view()
def addresses(request: HttpRequest, access: Access) -> HttpResponse:
    return _page(request, access, "nodes/addresses.html", kinds.PublicAddress)


def _page(
    request: HttpRequest, access: Access, template: str, *specs: type[kinds.Spec]
) -> HttpResponse:
    page = page_of(request, listed(access, *specs))
    rows = holdings(access, list(page))
    state = [(row.asset.id, row.asset.since, row.owner, row.node) for row in rows]
    busy = any(asset.state not in SETTLED for asset in page)
    context = {"page": page, "rows": rows}
    return live_page(request, template, lambda: context, state=state, busy=busy, any_role=True)
