from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from project.jobs import control
from project.networks.access import Access
from project.views.guard import network_action, network_view
from project.views.live import live_page
from project.views.paging import page_of


@network_view()
def jobs(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, access.network.jobs.filter(routine=False).defer("payload", "result"))
    state = [(each.id, each.status, each.steps_done) for each in page]
    busy = any(each.is_active for each in page)
    return live_page(request, "jobs/list.html", lambda: {"page": page}, state=state, busy=busy)


@network_view()
def job(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job = get_object_or_404(access.network.jobs.defer("payload", "result"), pk=pk)
    events = job.events.reverse()
    return live_page(
        request,
        "jobs/job.html",
        lambda: {"job": job, "page": page_of(request, events)},
        state=(job.status, job.steps_done, job.cancel_requested, events.values("id").first()),
        busy=job.is_active,
        final=not job.is_active,
    )


@network_action()
def cancel(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job = get_object_or_404(access.network.jobs, pk=pk)
    control.cancel(access, job)
    return redirect(job)


@network_view()
def workers(request: HttpRequest, access: Access) -> HttpResponse:
    """The notice that no worker is alive polls this, until one is."""
    return TemplateResponse(request, "parts/workers.html")
