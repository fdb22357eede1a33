"""The batch routes of the HTTP API. `docs/batches.md` describes them."""

from typing import Any

from django.http import HttpRequest
from ninja import Router

from nodes.batches import actions
from nodes.batches.errand import Errand
from nodes.batches.pace import Pace
from project.api import access_to
from project.jobs.reports import job_report

router = Router()


class Batch(Pace):
    """What the body of every route that starts a batch has."""

    references: list[str]


def start(request: HttpRequest, network: str, body: Batch, errand: Errand) -> dict[str, Any]:
    job = actions.submit(access_to(request, network), errand, body.references, body)
    return {"job": job_report(job)}
