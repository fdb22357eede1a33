import time
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from project.jobs import control, logs
from project.jobs.timeline import timeline_of
from project.networks.access import Access
from project.views.downloads import as_file
from project.views.guard import network_action, network_view
from project.views.live import live_page
from project.views.paging import page_of


@network_view()
def jobs(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, access.network.jobs.filter(routine=False).defer("result"))
    state = [(each.id, each.status, each.steps_done) for each in page]
    busy = any(each.is_active for each in page)
    return live_page(
        request, "jobs/list.html", lambda: {"page": page}, state=state, busy=busy, any_role=True
    )


@network_view()
def job(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job = get_object_or_404(access.network.jobs.defer("result"), pk=pk)
    words = request.GET.get("q", "").replace("\0", "").strip()[:200]
    given = request.GET.get("before", "")
    before = int(given) if given.isdecimal() and len(given) < 19 else None

    def context() -> dict[str, Any]:
        log = logs.excerpt(job, words, before)
        return {"job": job, "timeline": timeline_of(job), "log": log, "q": words, "before": before}

    last = job.events.values("id").last()
    tick = job.is_active and time.time() // 2  # The bars of running steps grow by themselves.
    return live_page(
        request,
        "jobs/job.html",
        context,
        state=(job.status, job.steps_done, job.cancel_requested, last, tick),
        busy=job.is_active,
        final=not job.is_active,
        any_role=True,
    )


@network_view()
def log(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job = get_object_or_404(access.network.jobs.only("id", "network"), pk=pk)
    return as_file(f"job-{job.id}.log", logs.as_lines(job), "text/plain; charset=utf-8")


@network_action()
def cancel(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job = get_object_or_404(access.network.jobs, pk=pk)
    control.cancel(access, job)
    return redirect(job)


@network_view()
def workers(request: HttpRequest, access: Access) -> HttpResponse:
    """The notice that no worker is alive polls this, until one is."""
    return TemplateResponse(request, "parts/workers.html")
