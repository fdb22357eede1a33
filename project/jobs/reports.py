"""Jobs and events as JSON, the same for the API and for commands."""

from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

from project.documents.diagnostics import Severity
from project.jobs.models import Event, Job, Status
from project.networks.access import Access

# The rest of a job's result is its own working state, which holds parameters.
PUBLIC_RESULTS = ("plan", "diagnostics", "unknown_names", "drift")


class DiagnosticReport(TypedDict):
    severity: Severity
    file: str
    line: int
    column: int
    message: str


class ChangeReport(TypedDict):
    resource: str
    type: str
    action: str
    reason: str
    properties: list[dict[str, Any]]
    data_loss: bool
    notes: list[str]


class PlanReport(TypedDict):
    changes: list[ChangeReport]
    substitutions: list[dict[str, Any]]
    unknown_names: list[dict[str, Any]]
    notes: list[dict[str, str]]
    data_loss: list[str]
    diagnostics: list[DiagnosticReport]


class JobReport(TypedDict):
    """A plan's job ends with `plan`, a drift check with `drift`, a refusal with `diagnostics`."""

    id: str
    title: str
    actor: str
    status: Status
    error: str
    created_at: str
    pruned: bool
    plan: NotRequired[PlanReport]
    diagnostics: NotRequired[list[DiagnosticReport]]
    unknown_names: NotRequired[list[dict[str, Any]]]
    drift: NotRequired[list[dict[str, Any]]]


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
        "pruned": job.pruned,
    }
    results = {key: job.result[key] for key in PUBLIC_RESULTS if key in job.result}
    return cast(JobReport, facts | results)


def report_for(access: Access, job: Job) -> JobReport:
    """As on the pages, a viewer sees how a plan's job went, and not the plan."""
    report = job_report(job)
    if not access.can_operate:
        report.pop("plan", None)
    return report


def event_report(event: Event) -> EventReport:
    return {
        "id": event.id,
        "at": event.at.isoformat(),
        "level": event.level,
        "resource": event.about,
        "status": event.status,
        "message": event.message,
    }
