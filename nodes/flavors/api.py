"""The routes of flavors. `docs/flavors.md` describes them."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Schema

from nodes.actions import provider_named
from nodes.flavors import actions, reading, writing
from nodes.models import Provider
from project.api import access_to
from project.jobs.models import Job
from project.jobs.reports import job_report
from project.networks.access import Access

router = Router()
FLAVORS = "networks/{network}/flavors"
Answer = dict[str, Any]


class OnProvider(Schema, extra="forbid"):
    provider: str


class Application(Schema, extra="forbid"):
    file: str
    provider: str = ""
    test: bool = False


class Publication(OnProvider):
    flavors: list[str]
    test: bool = False


def _provider(access: Access, name: str) -> Provider | None:
    return provider_named(access.network, name) if name else None


def _administering(request: HttpRequest, network: str) -> Access:
    actions.require_site_admin(access := access_to(request, network))
    return access


@router.get(FLAVORS)
def list_flavors(request: HttpRequest, network: str, provider: str = "") -> Answer:
    access = access_to(request, network)
    return {"flavors": actions.known_to(access, _provider(access, provider))}


@router.get(f"{FLAVORS}/export")
def export(
    request: HttpRequest,
    network: str,
    provider: str = "",
    format: writing.Format = "yaml",  # noqa: A002
) -> HttpResponse:
    access = access_to(request, network)
    text = actions.export(access, _provider(access, provider), format)
    return HttpResponse(text, content_type=writing.MEDIA_TYPES[format])


@router.post(f"{FLAVORS}/apply")
def apply(request: HttpRequest, network: str, body: Application) -> Answer:
    access = _administering(request, network)
    entries = reading.read("file", body.file.encode(errors="surrogatepass"))
    done = actions.apply(access, entries, _provider(access, body.provider), test=body.test)
    return {"job": job_report(done)} if isinstance(done, Job) else {"results": done}


@router.post(f"{FLAVORS}/discover")
def discover(request: HttpRequest, network: str, body: OnProvider) -> Answer:
    access = access_to(request, network)
    return {
        "job": job_report(actions.discover(access, provider_named(access.network, body.provider)))
    }


@router.post(f"{FLAVORS}/publish")
def publish(request: HttpRequest, network: str, body: Publication) -> Answer:
    access = _administering(request, network)
    provider = provider_named(access.network, body.provider)
    job = actions.publish(access, provider, actions.named(provider, body.flavors), test=body.test)
    return {"job": job_report(job)}


@router.get(f"{FLAVORS}/jobs/{{uuidstr:job_id}}")
def results(request: HttpRequest, network: str, job_id: str) -> Answer:
    jobs = _administering(request, network).network.jobs
    job = get_object_or_404(jobs, id=job_id, kind__in=actions.KINDS)
    return {"job": job_report(job), "results": actions.outcomes(job)}
