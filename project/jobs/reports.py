"""Jobs and events as JSON, the same for the API and for commands."""

from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

from project.jobs.models import Event, Job

# The rest of a job's result is its own working state, which holds parameters.
PUBLIC_RESULTS = ("plan", "diagnostics", "unknown_names", "drift")


class JobReport(TypedDict):
    """`status` is queued, running, succeeded, failed or cancelled."""

    id: str
    title: str
    actor: str
    status: str
    error: str
    created_at: str
    plan: NotRequired[dict[str, Any]]
    diagnostics: NotRequired[list[dict[str, Any]]]
    unknown_names: NotRequired[Any]
    drift: NotRequired[Any]


class Started(TypedDict):
    """The work goes on in a job, which `GET jobs/{job_id}?wait=SECONDS` waits for."""

    job: JobReport


class EventReport(TypedDict):
    id: int
    at: str
    level: str
    resource: str
    status: str
    message: str


def started(job: Job) -> Started:
    return {"job": job_report(job)}


def job_report(job: Job) -> JobReport:
    facts = {
        "id": str(job.id),
        "title": job.title,
        "actor": job.actor,
        "status": job.status,
        "error": job.error,
        "created_at": job.created_at.isoformat(),
    }
    results = {key: job.result[key] for key in PUBLIC_RESULTS if key in job.result}
    return cast(JobReport, facts | results)


def event_report(event: Event) -> EventReport:
    return {
        "id": event.id,
        "at": event.at.isoformat(),
        "level": event.level,
        "resource": event.about,
        "status": event.status,
        "message": event.message,
    }
