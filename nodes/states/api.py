"""The states' routes of the HTTP API. `docs/states.md` describes them."""

from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import Field

from nodes.states import runs
from project.api import access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.api.waiting import Wait, awaited
from project.jobs.reports import JobReport, Started, job_report, started

router = Router(tags=["States"])

RUNS = "networks/{network}/states"


class StateFile(Body):
    content: str
    file: str = Field("states.sls", pattern=r"^[^\x00-\x1f]{1,200}$")
    test: bool = False


class Confirmation(Body):
    confirm: str = Field("", description="What the page would have a person type.")


@router.post(RUNS)
def run_states(request: HttpRequest, network: str, body: StateFile) -> Started:
    """Apply a state file, or preview that."""
    job = runs.run_file(
        access_to(request, network), body.file, body.content.encode(), test=body.test
    )
    return started(job)


@router.get(RUNS)
def list_state_runs(request: HttpRequest, network: str, paging: Query[Paging]) -> Page[JobReport]:
    """List the runs.

    Newest first.
    """
    return paging.of(runs.of_network(access_to(request, network)), job_report)


@router.get(f"{RUNS}/{{uuid:state_run}}")
def show_state_run(
    request: HttpRequest, network: str, state_run: UUID, wait: Wait = 0
) -> runs.StateRun:
    """Show a run, with its results so far."""
    job = get_object_or_404(runs.of_network(access_to(request, network)), id=state_run)
    return runs.report(awaited(job, wait))


@router.post(f"{RUNS}/{{uuid:state_run}}/apply")
def apply_preview(
    request: HttpRequest, network: str, state_run: UUID, body: Confirmation
) -> Started:
    """Apply what a preview showed."""
    access = access_to(request, network)
    preview = get_object_or_404(runs.of_network(access), id=state_run)
    return started(runs.apply(access, preview, body.confirm))
