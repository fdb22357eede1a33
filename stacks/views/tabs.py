"""The tabs of a stack. All have its head, which keeps itself up to date."""

from collections.abc import Callable
from typing import Any

from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse

from project.jobs.models import Job
from project.views.live import is_poll, live_page
from stacks.models import Stack


def live_tab(
    request: HttpRequest, stack: Stack, tab: str, context: Callable[[], dict[str, Any]]
) -> HttpResponse:
    """Whatever happens to a resource is an event, so the last event dates the whole page."""
    jobs = stack.jobs.defer("result")
    job = jobs.active().last() or jobs.first()
    if job:
        job.network = stack.network  # For its link.
    check = Job.objects.filter(subject=stack.drift_key).defer("result").first()
    boots = stack.nodes.aggregate(Count("id"), Max("boot__read_at"))
    state = (
        (stack.id, stack.version, stack.protected, stack.drift_checked_at, stack.drift_every),
        job and (job.status, job.steps_done, job.steps_total, job.cancel_requested),
        job and job.events.values("id").last(),
        check and (check.id, check.status),
        boots,
    )
    return live_page(
        request,
        f"stacks/{tab}.html",
        lambda: {"stack": stack, "tab": tab, "job": job, "check": check, **context()},
        state=state,
        busy=stack.in_progress or any(each and each.is_active for each in (job, check)),
        any_role=True,
    )


def still_tab(
    request: HttpRequest, stack: Stack, tab: str, context: Callable[[], dict[str, Any]]
) -> HttpResponse:
    """Only its head is live, so a poll has no use for the rest."""
    return live_tab(request, stack, tab, dict if is_poll(request) else context)
