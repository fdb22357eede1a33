from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, Max, OuterRef, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from nodes.batches import actions, fetched
from nodes.batches.forms import FORMS
from nodes.batches.models import KIND, Result
from nodes.batches.reports import FOLDED_BY, folded, tally
from project.errors import Refused
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role
from project.views.downloads import as_file
from project.views.guard import network_action, network_view
from project.views.live import live_page
from project.views.paging import page_of

FOLDS_ON_A_PAGE = 50
MOST_LINKS = 400
"""To nodes, shared among the folds of a page. The others are only named."""


@network_view()
def batches(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, access.network.jobs.filter(kind=KIND).defer("result"))
    state = [(each.id, each.status, each.steps_done) for each in page]
    busy = any(each.is_active for each in page)
    return live_page(request, "batches/list.html", lambda: {"page": page}, state=state, busy=busy)


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def new(request: HttpRequest, access: Access) -> HttpResponse:
    kind = request.GET.get("do", "command")
    if kind not in FORMS:
        raise Http404
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = FORMS[kind](kind, access.network, *sent, initial={"nodes": request.GET.get("nodes")})
    if form.is_valid():
        try:
            nodes = form.cleaned_data["nodes"]
            return redirect(actions.submit(access, form.errand, nodes, form.pace))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    labels = {each: form_class.label for each, form_class in FORMS.items()}
    context = {"form": form, "kind": kind, "labels": labels}
    return TemplateResponse(request, "batches/new.html", context)


def _job(access: Access, pk: UUID) -> Job:
    return get_object_or_404(access.network.jobs.defer("result"), pk=pk)


def _folds(request: HttpRequest, access: Access, job: Job) -> dict[str, Any]:
    """Results go by their positions here, since making 10,000 UUIDs is slow."""

    def node_ids(*conditions: Q | Exists) -> dict[int, UUID]:
        return dict(job.results.filter(*conditions).values_list("position", "node_id"))

    results = list(job.results.values_list(*FOLDED_BY, "position", "name", named=True))
    page = page_of(request, folded(results), FOLDS_ON_A_PAGE)
    firsts = job.results.defer("state").filter(position__in=[fold[0].position for fold in page])
    shown = {each.position: each for each in firsts}
    linked = [each.position for fold in page for each in fold[: MOST_LINKS // len(page)]]
    is_present = Exists(access.network.nodes.filter(id=OuterRef("node_id")))
    files = node_ids(Q(node_id__in=job.fetched.values("node_id"))) if access.can_operate else {}

    def files_of(fold: list[Any]) -> list[tuple[str, UUID]]:
        return [(each.name, files[each.position]) for each in fold if each.position in files]

    return {
        "page": page,
        "folds": [(shown[fold[0].position], fold, files_of(fold)) for fold in page],
        "tally": tally(results),
        "links": node_ids(Q(position__in=linked), is_present),
    }


@network_view()
def batch(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job = _job(access, pk)

    def context() -> dict[str, Any]:
        may_repeat = access.can_operate and job.kind == KIND and not job.is_active
        return {
            "job": job,
            **_folds(request, access, job),
            "detail": access.can_operate and job.result.get("detail"),
            "failed": may_repeat and actions.to_repeat(job, undone=False).count(),
            "undone": may_repeat and actions.to_repeat(job, undone=True).count(),
        }

    changes = job.results.aggregate(Count("id"), Max("changed_at"))
    state = job.status, job.steps_done, job.cancel_requested, changes
    busy = job.is_active
    return live_page(request, "batches/batch.html", context, state=state, busy=busy, final=not busy)


@network_view()
def output(request: HttpRequest, access: Access, pk: UUID, node: UUID) -> HttpResponse:
    result: Result = get_object_or_404(_job(access, pk).results, node_id=node)
    return HttpResponse(result.stdout + result.stderr, content_type="text/plain; charset=utf-8")


@network_action()
def again(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    return redirect(actions.again(access, _job(access, pk), undone="undone" in request.POST))


@network_action()
def file(request: HttpRequest, access: Access, pk: UUID, node: UUID) -> HttpResponse:
    return as_file(*fetched.one_of(access, _job(access, pk), node))
