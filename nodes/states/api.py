"""The states' routes of the HTTP API. `docs/states.md` describes them."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import BaseModel, Field

from nodes.states import runs
from project.api import access_to
from project.jobs.reports import job_report
from project.jobs.waiting import MOST_WAIT_SECONDS, while_active

router = Router()

RUNS = "networks/{network}/states"


class StateFile(BaseModel, extra="forbid"):
    content: str
    file: str = Field("states.sls", pattern=r"^[^\x00-\x1f]{1,200}$")
    test: bool = False


class Confirmation(BaseModel, extra="forbid"):
    confirm: str = ""


@router.post(RUNS)
def run_states(request: HttpRequest, network: str, body: StateFile) -> Any:
    content = body.content.encode(errors="surrogatepass")
    job = runs.run_file(access_to(request, network), body.file, content, test=body.test)
    return {"job": job_report(job)}


@router.get(RUNS)
def list_state_runs(request: HttpRequest, network: str) -> Any:
    return list(map(job_report, runs.of_network(access_to(request, network))[:100]))


@router.get(f"{RUNS}/{{uuid:state_run}}")
def show_state_run(request: HttpRequest, network: str, state_run: UUID, wait: float = 0) -> Any:
    job = get_object_or_404(runs.of_network(access_to(request, network)), id=state_run)
    for _ in while_active(job, min(wait, MOST_WAIT_SECONDS)):
        pass
    return runs.report(job)


@router.post(f"{RUNS}/{{uuid:state_run}}/apply")
def apply_preview(request: HttpRequest, network: str, state_run: UUID, body: Confirmation) -> Any:
    access = access_to(request, network)
    preview = get_object_or_404(runs.of_network(access), id=state_run)
    return {"job": job_report(runs.apply(access, preview, body.confirm))}
