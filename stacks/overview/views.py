from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from project.networks.access import Access
from project.views.guard import network_view
from project.views.live import live_page
from project.views.paging import page_of
from stacks import catalog
from stacks.overview.concerns import KINDS, concerns
from stacks.overview.holdings import holdings
from stacks.overview.search import search

MOST_JOBS = 8


@network_view()
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    network = access.network
    wrong, held = concerns(network), holdings(network)
    active = network.jobs.active().filter(routine=False).defer("result")
    jobs, running = list(active[:MOST_JOBS]), active.count()

    def context() -> dict[str, Any]:
        return {
            "concerns": wrong,
            "holdings": held,
            "jobs": jobs,
            "running": running,
            "is_empty": all(each.is_empty for each in held),
            "catalog": catalog.entries(),
        }

    progress = [(job.id, job.status, job.steps_done, job.steps_total) for job in jobs]
    state = wrong, held, progress, running
    return live_page(
        request, "overview/overview.html", context, state=state, busy=bool(jobs), any_role=True
    )


@network_view()
def concern(request: HttpRequest, access: Access) -> HttpResponse:
    kind = KINDS.get(request.GET.get("of", "failed-stacks"))
    if kind is None:
        raise Http404
    page = page_of(request, kind.find(access.network))
    rows = list(map(kind.describe, page))
    return live_page(
        request,
        "overview/concern.html",
        lambda: {"title": kind.title, "tone": kind.tone, "page": page, "rows": rows},
        state=(page.paginator.count, rows),
        busy=False,
        any_role=True,
    )


@network_view()
def results(request: HttpRequest, access: Access) -> HttpResponse:
    text = request.GET.get("q", "").strip()
    found = search(access.network, text) if text else {}
    total = sum(each.total for each in found.values())
    context = {"sought": text, "total": total, **found}
    return TemplateResponse(request, "overview/search.html", context)
