"""Jobs and events as JSON, the same for the API and for commands."""

from typing import Any

from project.jobs.models import Event, Job

# The rest of a job's result is its own working state, which holds parameters.
PUBLIC_RESULTS = ("plan", "diagnostics", "unknown_names", "drift")


def job_report(job: Job) -> dict[str, Any]:
    return {
        "id": str(job.id),
        "title": job.title,
        "actor": job.actor,
        "status": job.status,
        "error": job.error,
        "created_at": job.created_at.isoformat(),
    } | {key: job.result[key] for key in PUBLIC_RESULTS if key in job.result}


def event_report(event: Event) -> dict[str, Any]:
    return {
        "id": event.id,
        "at": event.at.isoformat(),
        "level": event.level,
        "resource": event.about,
        "status": event.status,
        "message": event.message,
    }
