"""The routes of the node actions. `docs/node-actions.md` describes them."""

from typing import cast

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from nodes.actions import provider_named
from nodes.batches.api import Batch, start
from nodes.control import actions, discovery, errands, reports
from project.api import access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.jobs.reports import Started, job_report, started
from project.networks.models import Role

router = Router(tags=["Node actions"])
NODES = "networks/{network}/actions"
PROVIDER = "networks/{network}/providers/{provider}"


class Imaging(Batch):
    name: str = ""


class Destruction(Batch):
    confirm: str = Field("", description="What the page would have a person type.")


class Some(Body):
    references: list[str]


class Chosen(Body):
    machines: list[str] = Field(description="Names or ids.")


class Nodes(TypedDict):
    nodes: list[reports.NamedNode]


class Doomed(TypedDict):
    node: str
    id: str
    effects: list[str]


class Destroying(Started):
    nodes: list[Doomed]


@router.post(f"{NODES}/start")
def start_nodes(request: HttpRequest, network: str, body: Batch) -> Started:
    """Start nodes."""
    return start(request, network, body, errands.Start())


@router.post(f"{NODES}/stop")
def stop_nodes(request: HttpRequest, network: str, body: Batch) -> Started:
    """Stop nodes."""
    return start(request, network, body, errands.Stop())


@router.post(f"{NODES}/reboot")
def reboot_nodes(request: HttpRequest, network: str, body: Batch) -> Started:
    """Reboot nodes."""
    return start(request, network, body, errands.Reboot())


@router.post(f"{NODES}/image")
def make_image(request: HttpRequest, network: str, body: Imaging) -> Started:
    """Make an image of nodes."""
    job = actions.make_image(access_to(request, network), body.references, body.name, body)
    return started(job)


@router.post(f"{NODES}/destroy")
def destroy_nodes(request: HttpRequest, network: str, body: Destruction) -> Destroying:
    """Destroy nodes at their providers."""
    access = access_to(request, network)
    doomed = actions.removals(access, body.references)
    job = actions.destroy(access, doomed, body.confirm, body)
    return {"job": job_report(job), "nodes": [cast(Doomed, each.as_json()) for each in doomed]}


@router.post(f"{NODES}/forget")
def forget_nodes(request: HttpRequest, network: str, body: Some) -> Nodes:
    """Forget nodes, and leave their machines."""
    return {"nodes": reports.named(actions.forget(access_to(request, network), body.references))}


@router.get("networks/{network}/images")
def list_images(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[reports.ImageReport]:
    """List the images made of nodes."""
    return paging.of(actions.images(access_to(request, network)), reports.image_report)


@router.delete(f"{PROVIDER}/images/{{image}}")
def remove_image(request: HttpRequest, network: str, provider: str, image: str) -> Started:
    """Remove an image."""
    access = access_to(request, network)
    job = actions.remove_image(access, provider_named(access.network, provider), image)
    return started(job)


@router.post(f"{PROVIDER}/discovered")
def discover(request: HttpRequest, network: str, provider: str) -> Started:
    """Look for a provider's machines that are not nodes."""
    access = access_to(request, network)
    return started(actions.discover(access, provider_named(access.network, provider)))


@router.get(f"{PROVIDER}/discovered")
def list_discovered(
    request: HttpRequest, network: str, provider: str, paging: Query[Paging]
) -> Page[reports.MachineReport]:
    """List the machines that were discovered."""
    access = access_to(request, network)
    access.require(Role.OPERATOR)
    free = discovery.free(provider_named(access.network, provider))
    return paging.of(free, reports.machine_report)


@router.post(f"{PROVIDER}/take-in")
def take_in(request: HttpRequest, network: str, provider: str, body: Chosen) -> Nodes:
    """Make nodes of discovered machines."""
    access = access_to(request, network)
    nodes = actions.take_in(access, provider_named(access.network, provider), body.machines)
    return {"nodes": reports.named(nodes)}
