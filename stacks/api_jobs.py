"""The routes of jobs, whatever started them."""

import uuid

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router

from project.api import access_to, caller
from project.api.waiting import Wait, awaited
from project.jobs import control
from project.jobs.models import Job
from project.jobs.reports import JobReport, Started, job_report, report_for, started
from project.networks.models import Network
from stacks import actions
from stacks.api_bodies import Options

router = Router(tags=["Jobs"])


def find_job(request: HttpRequest, job_id: uuid.UUID) -> Job:
    networks = Network.objects.open_to(caller(request)).values("id")
    return get_object_or_404(Job, id=job_id, network__in=networks)


@router.get("jobs/{uuid:job_id}")
def show_job(request: HttpRequest, job_id: uuid.UUID, wait: Wait = 0) -> JobReport:
    """Show a job, or wait for its end.

    Only an operator gets its `plan`.
    """
    job = awaited(find_job(request, job_id), wait)
    if "plan" not in job.result:
        return job_report(job)
    return report_for(access_to(request, job.network.name), job)


@router.post("jobs/{uuid:job_id}/cancel")
def cancel_job(request: HttpRequest, job_id: uuid.UUID) -> Started:
    """Cancel a job."""
    job = find_job(request, job_id)
    control.cancel(access_to(request, job.network.name), job)
    return started(job)


@router.post("jobs/{uuid:job_id}/deploy")
def deploy_plan(request: HttpRequest, job_id: uuid.UUID, body: Options | None = None) -> Started:
    """Deploy exactly what a plan showed."""
    job, options = find_job(request, job_id), (body or Options()).model_dump()
    return started(actions.deploy_plan(access_to(request, job.network.name), job, **options))
