"""The batch routes of the HTTP API. `docs/batches.md` describes them."""

import base64
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import create_model

from nodes.batches import actions, fetched
from nodes.batches.commands import Command, Script
from nodes.batches.errand import Errand
from nodes.batches.facts import GatherFacts
from nodes.batches.files import Download, Upload
from nodes.batches.keys import Authorize, Revoke
from nodes.batches.models import KIND
from nodes.batches.pace import Pace
from nodes.batches.reports import results_report
from project.api import access_to
from project.jobs.reports import job_report
from project.jobs.waiting import MOST_WAIT_SECONDS, while_active

router = Router()

BATCHES = "networks/{network}/batches"


class Batch(Pace):
    """What the body of every route that starts a batch has."""

    references: list[str]


def start(request: HttpRequest, network: str, body: Batch, errand: Errand) -> dict[str, Any]:
    job = actions.submit(access_to(request, network), errand, body.references, body)
    return {"job": job_report(job)}


def _add_route(errand: type[Errand]) -> None:
    """Its body has the errand's fields beside the batch's."""

    def run(request: HttpRequest, network: str, body: Any) -> Any:
        fields = {name: getattr(body, name) for name in errand.model_fields}
        return start(request, network, body, errand.model_construct(**fields))

    run.__annotations__["body"] = create_model(f"{errand.__name__}Batch", __base__=(Batch, errand))
    name = f"batch_{errand.kind}"
    router.post(f"{BATCHES}/{errand.kind}", operation_id=name, url_name=name)(run)


for each in (Command, Script, Upload, Download, Authorize, Revoke, GatherFacts):
    _add_route(each)


@router.get(BATCHES)
def list_batches(request: HttpRequest, network: str) -> Any:
    return list(map(job_report, access_to(request, network).network.jobs.filter(kind=KIND)[:100]))


@router.get(f"{BATCHES}/{{uuid:batch}}")
def show_batch(request: HttpRequest, network: str, batch: UUID, wait: float = 0) -> Any:
    job = get_object_or_404(access_to(request, network).network.jobs, id=batch)
    for _ in while_active(job, min(wait, MOST_WAIT_SECONDS)):
        pass
    return job_report(job) | {"results": results_report(job, list(job.results.all()))}


@router.post(f"{BATCHES}/{{uuid:batch}}/again")
def run_again(request: HttpRequest, network: str, batch: UUID, undone: bool = False) -> Any:
    access = access_to(request, network)
    job = get_object_or_404(access.network.jobs, id=batch)
    return {"job": job_report(actions.again(access, job, undone=undone))}


@router.get(f"{BATCHES}/{{uuid:batch}}/files/{{uuid:batch_node}}")
def fetched_file(request: HttpRequest, network: str, batch: UUID, batch_node: UUID) -> Any:
    access = access_to(request, network)
    job = get_object_or_404(access.network.jobs, id=batch)
    name, data = fetched.one_of(access, job, batch_node)
    return {"name": name, "content": base64.b64encode(data).decode()}
