"""The routes of the node actions. `docs/node-actions.md` describes them."""

from typing import Any

from django.http import HttpRequest
from ninja import Router, Schema

from nodes.actions import provider_named
from nodes.batches.api import Batch, start
from nodes.control import actions, discovery, errands, reports
from project.api import access_to
from project.jobs.reports import job_report

router = Router()
NODES = "networks/{network}/actions"
PROVIDER = "networks/{network}/providers/{provider}"
Answer = dict[str, Any]


class Imaging(Batch):
    name: str = ""


class Destruction(Batch):
    confirm: str = ""


class Some(Schema):
    references: list[str]


class Chosen(Schema):
    machines: list[str]


@router.post(f"{NODES}/start")
def start_nodes(request: HttpRequest, network: str, body: Batch) -> Answer:
    return start(request, network, body, errands.Start())


@router.post(f"{NODES}/stop")
def stop_nodes(request: HttpRequest, network: str, body: Batch) -> Answer:
    return start(request, network, body, errands.Stop())


@router.post(f"{NODES}/reboot")
def reboot_nodes(request: HttpRequest, network: str, body: Batch) -> Answer:
    return start(request, network, body, errands.Reboot())


@router.post(f"{NODES}/image")
def make_image(request: HttpRequest, network: str, body: Imaging) -> Answer:
    job = actions.make_image(access_to(request, network), body.references, body.name, body)
    return {"job": job_report(job)}


@router.post(f"{NODES}/destroy")
def destroy_nodes(request: HttpRequest, network: str, body: Destruction) -> Answer:
    access = access_to(request, network)
    doomed = actions.removals(access, body.references)
    job = actions.destroy(access, doomed, body.confirm, body)
    return {"job": job_report(job), "nodes": [each.as_json() for each in doomed]}


@router.post(f"{NODES}/forget")
def forget_nodes(request: HttpRequest, network: str, body: Some) -> Answer:
    return {"nodes": reports.named(actions.forget(access_to(request, network), body.references))}


@router.get("networks/{network}/images")
def list_images(request: HttpRequest, network: str) -> Answer:
    return {"images": list(map(reports.image_report, actions.images(access_to(request, network))))}


@router.delete(f"{PROVIDER}/images/{{image}}")
def remove_image(request: HttpRequest, network: str, provider: str, image: str) -> Answer:
    access = access_to(request, network)
    job = actions.remove_image(access, provider_named(access.network, provider), image)
    return {"job": job_report(job)}


@router.post(f"{PROVIDER}/discovered")
def discover(request: HttpRequest, network: str, provider: str) -> Answer:
    access = access_to(request, network)
    return {"job": job_report(actions.discover(access, provider_named(access.network, provider)))}


@router.get(f"{PROVIDER}/discovered")
def list_discovered(request: HttpRequest, network: str, provider: str) -> Answer:
    free = discovery.free(provider_named(access_to(request, network).network, provider))
    return {"machines": list(map(reports.machine_report, free))}


@router.post(f"{PROVIDER}/take-in")
def take_in(request: HttpRequest, network: str, provider: str, body: Chosen) -> Answer:
    access = access_to(request, network)
    nodes = actions.take_in(access, provider_named(access.network, provider), body.machines)
    return {"nodes": reports.named(nodes)}
