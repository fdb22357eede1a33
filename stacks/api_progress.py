"""The routes that tell how jobs are going, and how they went."""

from datetime import datetime
from functools import partial
from typing import cast
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from project.api import access_to
from project.api.paging import Page, Paging
from project.jobs import control, logs
from project.jobs.models import Status
from project.jobs.reports import EventReport, JobReport, event_report, report_for
from project.jobs.timeline import Bar, timeline_of
from project.networks.models import Role
from project.site.status import problems
from stacks.api_jobs import find_job

router = Router(tags=["Jobs"])
JOB = "jobs/{uuid:job_id}"


class StepReport(TypedDict):
    """`after` is the step that it waited for longest. One that still runs ends now."""

    name: str
    status: str
    after: str
    start: datetime
    end: datetime
    critical: bool
    first_cause: bool


class TimelineReport(TypedDict):
    steps_done: int
    steps_total: int
    steps: list[StepReport]
    left_out: int


class Health(TypedDict):
    """Jobs wait while no worker is alive. `problems` is what `stackyard up` could not do."""

    alive: bool
    problems: list[str]


def _step(bar: Bar) -> StepReport:
    marks = {"critical": bar.is_critical, "first_cause": bar.is_first_cause}
    return cast(StepReport, bar.step._asdict() | marks)


@router.get("networks/{network}/jobs")
def list_jobs(
    request: HttpRequest,
    network: str,
    paging: Query[Paging],
    status: Status | None = None,
    routine: bool = False,
) -> Page[JobReport]:
    """List the jobs.

    Newest first. `routine` adds plans and scheduled checks, and needs an operator.
    """
    access = access_to(request, network)
    access.require(Role.OPERATOR if routine else Role.VIEWER)
    jobs = access.network.jobs.all()
    jobs = jobs if routine else jobs.filter(routine=False)
    return paging.of(jobs.filter(status=status) if status else jobs, partial(report_for, access))


@router.get(f"{JOB}/events")
def list_job_events(
    request: HttpRequest, job_id: UUID, paging: Query[Paging], since: int = 0
) -> Page[EventReport]:
    """List a job's events.

    Oldest first. To follow them, send the `id` of the last that you saw as `since`.
    """
    return paging.of(find_job(request, job_id).events.filter(id__gt=since), event_report)


@router.get(f"{JOB}/log")
def download_log(request: HttpRequest, job_id: UUID) -> HttpResponse:
    """Download a job's log.

    All of the job's events as plain text. Each line says when and what it is about.
    """
    lines = logs.as_lines(find_job(request, job_id))
    return HttpResponse(lines, "text/plain; charset=utf-8")


@router.get(f"{JOB}/timeline")
def show_timeline(request: HttpRequest, job_id: UUID) -> TimelineReport:
    """Show a job's timeline.

    Progress, and the 100 steps that matter most: the first cause of a failure, the critical path,
    then the slowest. `left_out` counts the rest.
    """
    job = find_job(request, job_id)
    timeline = timeline_of(job)
    return {
        "steps_done": job.steps_done,
        "steps_total": job.steps_total,
        "steps": list(map(_step, timeline.bars)) if timeline else [],
        "left_out": timeline.left_out if timeline else 0,
    }


@router.get("networks/{network}/workers")
def show_workers(request: HttpRequest, network: str) -> Health:
    """Tell whether jobs can run."""
    access_to(request, network)
    return {"alive": control.worker_alive(), "problems": problems()}
