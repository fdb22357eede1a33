"""The batch routes of the HTTP API. `docs/batches.md` describes them."""

import base64
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import create_model
from typing_extensions import TypedDict

from nodes.batches import actions, fetched
from nodes.batches.commands import Command, Script
from nodes.batches.errand import Errand
from nodes.batches.facts import GatherFacts
from nodes.batches.files import Download, Upload
from nodes.batches.keys import Authorize, Revoke
from nodes.batches.models import KIND
from nodes.batches.pace import Pace
from nodes.batches.reports import ResultReport, results_report
from project.api import access_to
from project.api.paging import Page, Paging
from project.api.waiting import Wait, awaited
from project.jobs.reports import JobReport, Started, job_report, report_for, started

router = Router(tags=["Batches"])

BATCHES = "networks/{network}/batches"


class Batch(Pace):
    """What the body of every route that starts a batch has."""

    references: list[str]


class BatchReport(JobReport):
    results: Page[ResultReport]


class FetchedFile(TypedDict):
    """`content` is in base64."""

    name: str
    content: str


def start(request: HttpRequest, network: str, body: Batch, errand: Errand) -> Started:
    job = actions.submit(access_to(request, network), errand, body.references, body)
    return started(job)


def _add_route(errand: type[Errand], summary: str) -> None:
    """Its body has the errand's fields beside the batch's."""

    def run(request: HttpRequest, network: str, body: Any) -> Started:
        fields = {name: getattr(body, name) for name in errand.model_fields}
        return start(request, network, body, errand.model_construct(**fields))

    run.__doc__ = summary
    run.__annotations__["body"] = create_model(f"{errand.__name__}Batch", __base__=(Batch, errand))
    name = f"batch_{errand.kind}"
    router.post(f"{BATCHES}/{errand.kind}", operation_id=name, url_name=name)(run)


_add_route(Command, "Run a command on nodes")
_add_route(Script, "Run a script on nodes")
_add_route(Upload, "Put a file on nodes")
_add_route(Download, "Fetch a file from nodes")
_add_route(Authorize, "Add a public key on nodes")
_add_route(Revoke, "Take a public key off nodes")
_add_route(GatherFacts, "Gather the facts of nodes")


@router.get(BATCHES)
def list_batches(request: HttpRequest, network: str, paging: Query[Paging]) -> Page[JobReport]:
    """List the batches.

    Newest first.
    """
    return paging.of(access_to(request, network).network.jobs.filter(kind=KIND), job_report)


@router.get(f"{BATCHES}/{{uuid:batch}}")
def show_batch(
    request: HttpRequest, network: str, batch: UUID, paging: Query[Paging], wait: Wait = 0
) -> BatchReport:
    """Show a batch, with a page of its results."""
    access = access_to(request, network)
    job = get_object_or_404(access.network.jobs, id=batch)
    page = paging.rows(awaited(job, wait).results.all())
    page["items"] = results_report(job, page["items"])
    return {**report_for(access, job), "results": page}


@router.post(f"{BATCHES}/{{uuid:batch}}/again")
def run_again(request: HttpRequest, network: str, batch: UUID, undone: bool = False) -> Started:
    """Run a batch again.

    Where it failed. `undone` adds the nodes that a cancel or the failure limit left.
    """
    access = access_to(request, network)
    job = get_object_or_404(access.network.jobs, id=batch)
    return started(actions.again(access, job, undone=undone))


@router.get(f"{BATCHES}/{{uuid:batch}}/files/{{uuid:batch_node}}")
def fetched_file(request: HttpRequest, network: str, batch: UUID, batch_node: UUID) -> FetchedFile:
    """Get the file that a batch fetched from a node."""
    access = access_to(request, network)
    job = get_object_or_404(access.network.jobs, id=batch)
    name, data = fetched.one_of(access, job, batch_node)
    return {"name": name, "content": base64.b64encode(data).decode()}
