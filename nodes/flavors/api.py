"""The routes of flavors. `docs/flavors.md` describes them."""

from typing import NotRequired, cast
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from nodes.actions import provider_named
from nodes.flavors import actions, reading, writing
from nodes.models import Provider
from project.api import access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.jobs.models import Job
from project.jobs.reports import Started, started
from project.networks.access import Access

router = Router(tags=["Flavors"])
FLAVORS = "networks/{network}/flavors"


class OnProvider(Body):
    provider: str


class Application(Body):
    file: str = Field(description="The text of a flavor file.")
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


class FlavorReport(TypedDict):
    name: str
    provider: str | None
    id: str
    ram: int
    vcpus: int
    disk: int
    ephemeral: int
    swap: int
    rxtx_factor: float
    is_public: bool
    description: str
    properties: dict[str, str]
    networks: NotRequired[list[str]]


class Applied(TypedDict):
    results: actions.Outcomes


class FlavorJob(Started, Applied):
    """A job, with its results so far."""


@router.get(FLAVORS)
def list_flavors(
    request: HttpRequest, network: str, paging: Query[Paging], provider: str = ""
) -> Page[FlavorReport]:
    """List the flavors.

    With a provider, those that it may use.
    """
    access = access_to(request, network)
    flavors = cast(list[FlavorReport], actions.known_to(access, _provider(access, provider)))
    return paging.among(flavors, lambda each: [each["name"], each["provider"] or ""])


@router.get(f"{FLAVORS}/export")
def export(
    request: HttpRequest,
    network: str,
    provider: str = "",
    format: writing.Format = "yaml",  # noqa: A002
) -> HttpResponse:
    """Export the flavors as a file."""
    access = access_to(request, network)
    text = actions.export(access, _provider(access, provider), format)
    return HttpResponse(text, content_type=writing.MEDIA_TYPES[format])


@router.post(f"{FLAVORS}/apply")
def apply(request: HttpRequest, network: str, body: Application) -> Started | Applied:
    """Apply a flavor file.

    It takes a job only if a provider must be asked.
    """
    access = _administering(request, network)
    entries = reading.read("file", body.file.encode())
    done = actions.apply(access, entries, _provider(access, body.provider), test=body.test)
    return started(done) if isinstance(done, Job) else {"results": done}


@router.post(f"{FLAVORS}/discover")
def discover(request: HttpRequest, network: str, body: OnProvider) -> Started:
    """Read a provider's flavors."""
    access = access_to(request, network)
    return started(actions.discover(access, provider_named(access.network, body.provider)))


@router.post(f"{FLAVORS}/publish")
def publish(request: HttpRequest, network: str, body: Publication) -> Started:
    """Publish flavors on a provider."""
    access = _administering(request, network)
    provider = provider_named(access.network, body.provider)
    job = actions.publish(access, provider, actions.named(provider, body.flavors), test=body.test)
    return started(job)


@router.get(f"{FLAVORS}/jobs/{{uuid:job_id}}")
def results(request: HttpRequest, network: str, job_id: UUID) -> FlavorJob:
    """Show what a job did to each flavor."""
    jobs = _administering(request, network).network.jobs
    job = get_object_or_404(jobs, id=job_id, kind__in=actions.KINDS)
    return {**started(job), "results": actions.outcomes(job)}
