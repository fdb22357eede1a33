"""The stack, job and catalog routes of the HTTP API. `docs/reference/api.md` describes them."""

import uuid
from typing import Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router

from project.api import access_to, caller
from project.errors import Refused
from project.jobs import control
from project.jobs.models import Job
from project.jobs.reports import event_report, job_report
from project.jobs.waiting import MOST_WAIT_SECONDS, while_active
from project.networks.access import Access
from project.networks.models import Network, Role
from stacks import actions, reports, scaling
from stacks.api_bodies import NewVersion, Options, Scale, Upload
from stacks.checking import refuse_what_is_plainly_wrong
from stacks.editor import actions as catalog
from stacks.editor.models import Version
from stacks.engine.request import Request
from stacks.models import Stack, StoredBundle
from stacks.sources import Sources

MOST_EVENTS = 1000
STACK = "networks/{network}/stacks/{name}"
TEMPLATE = "networks/{network}/catalog/{template}"
VERSION = TEMPLATE + "/versions/{int:version}"

router = Router()


def _stack(request: HttpRequest, network: str, name: str) -> tuple[Access, Stack]:
    access = access_to(request, network)
    if stack := access.network.stacks.live().filter(name=name).first():
        return access, stack
    raise Http404(f'There is no stack "{name}".')


def _request_for(access: Access, name: str, body: Upload) -> Request:
    access.require(Role.OPERATOR)
    provider = actions.find_provider(access, body.provider, name)
    if body.catalog is None:
        bundle = body.bundle()
    else:
        bundle = catalog.find(access, body.catalog, body.version).open()
    refuse_what_is_plainly_wrong(
        access, name, provider, bundle, body.parameters, body.keep_parameters
    )
    return actions.request_deploy(
        access,
        name,
        provider,
        StoredBundle.store(access.network, bundle),
        body.parameters,
        renames=list(body.renames.items()),
        keep_parameters=body.keep_parameters,
    )


def _deploy(access: Access, request: Request, options: Options | None) -> dict[str, Any]:
    if options:
        request.allow_data_loss = options.allow_data_loss
        request.rollback_on_failure = options.rollback_on_failure
    return _started(actions.deploy(access, request))


def _started(job: Job) -> dict[str, Any]:
    return {"job": job_report(job)}


@router.get("networks/{network}/stacks")
def list_stacks(request: HttpRequest, network: str) -> Any:
    return reports.stack_list(access_to(request, network))


@router.put(STACK)
def deploy_stack(request: HttpRequest, network: str, name: str, body: Upload) -> Any:
    access = access_to(request, network)
    return _deploy(access, _request_for(access, name, body), body)


@router.get(STACK)
def show_stack(request: HttpRequest, network: str, name: str, reveal: bool = False) -> Any:
    return reports.stack_detail(*_stack(request, network, name), reveal=reveal)


@router.delete(STACK)
def delete_stack(
    request: HttpRequest, network: str, name: str, allow_data_loss: bool = False
) -> Any:
    access, stack = _stack(request, network, name)
    # Some clients cannot send a body with DELETE, and others would not think of the query.
    try:
        options = Options.model_validate_json(request.body or "{}")
    except ValueError:
        raise Refused('The body, if any, must be like {"allow_data_loss": true}.') from None
    deletion = actions.request_delete(stack, request.GET.getlist("leave"))
    return _deploy(
        access, deletion, Options(allow_data_loss=allow_data_loss or options.allow_data_loss)
    )


@router.post(f"{STACK}/plan")
def plan_stack(request: HttpRequest, network: str, name: str, body: Upload) -> Any:
    access = access_to(request, network)
    return _started(actions.plan(access, _request_for(access, name, body)))


@router.post(f"{STACK}/retry")
def retry_stack(request: HttpRequest, network: str, name: str, body: Options | None = None) -> Any:
    access, stack = _stack(request, network, name)
    return _deploy(access, actions.request_retry(stack), body)


@router.post(f"{STACK}/rollback")
def roll_back(request: HttpRequest, network: str, name: str, body: Options | None = None) -> Any:
    access, stack = _stack(request, network, name)
    return _deploy(access, actions.request_rollback(stack), body)


@router.post(f"{STACK}/scale")
def scale_stack(request: HttpRequest, network: str, name: str, body: Scale) -> Any:
    access, stack = _stack(request, network, name)
    access.require(Role.OPERATOR)
    return _deploy(access, scaling.request_scale(stack, body.resource, body.size), body)


@router.post(f"{STACK}/drift")
def check_drift(request: HttpRequest, network: str, name: str) -> Any:
    return _started(actions.check_drift(*_stack(request, network, name)))


@router.get(f"{STACK}/events")
def list_events(request: HttpRequest, network: str, name: str, after: int = 0) -> Any:
    events = reports.events_of(_stack(request, network, name)[1]).filter(id__gt=after)
    return [event_report(event) for event in events[:MOST_EVENTS]]


@router.get(f"{STACK}/revisions")
def list_revisions(request: HttpRequest, network: str, name: str) -> Any:
    return [reports.revision_report(r) for r in _stack(request, network, name)[1].revisions.all()]


@router.post(STACK + "/revisions/{int:number}/deploy")
def return_to_revision(
    request: HttpRequest, network: str, name: str, number: int, body: Options | None = None
) -> Any:
    access, stack = _stack(request, network, name)
    return _deploy(
        access,
        actions.request_return(stack, get_object_or_404(stack.revisions, number=number)),
        body,
    )


def _job(request: HttpRequest, job_id: uuid.UUID) -> Job:
    networks = Network.objects.open_to(caller(request)).values("id")
    return get_object_or_404(Job, id=job_id, network__in=networks)


@router.get("jobs/{uuid:job_id}")
def show_job(request: HttpRequest, job_id: uuid.UUID, wait: float = 0) -> Any:
    job = _job(request, job_id)
    for _ in while_active(job, min(wait, MOST_WAIT_SECONDS)):
        pass
    return job_report(job)


@router.post("jobs/{uuid:job_id}/cancel")
def cancel_job(request: HttpRequest, job_id: uuid.UUID) -> Any:
    job = _job(request, job_id)
    control.cancel(access_to(request, job.network.name), job)
    return _started(job)


@router.post("jobs/{uuid:job_id}/deploy")
def deploy_plan(request: HttpRequest, job_id: uuid.UUID, body: Options | None = None) -> Any:
    job, options = _job(request, job_id), (body or Options()).model_dump()
    return _started(actions.deploy_plan(access_to(request, job.network.name), job, **options))


def _version_report(version: Version) -> dict[str, Any]:
    facts = {key: getattr(version, key) for key in ("note", "actor", "created_at")}
    return {"name": version.template.name, "version": version.number, **facts}


@router.get("networks/{network}/catalog")
def list_templates(request: HttpRequest, network: str) -> Any:
    return [_version_report(each) for each in catalog.newest(access_to(request, network))]


@router.get(f"{TEMPLATE}/versions")
def list_versions(request: HttpRequest, network: str, template: str) -> Any:
    return list(map(_version_report, catalog.versions(access_to(request, network), template)))


@router.post(f"{TEMPLATE}/versions")
def save_version(request: HttpRequest, network: str, template: str, body: NewVersion) -> Any:
    access = access_to(request, network)
    access.require(Role.OPERATOR)
    if body.stack is None:
        bundle, secrets = body.bundle(), {}
    elif revision := _stack(request, network, body.stack)[1].revision:
        bundle, secrets = revision.bundle.open(), catalog.secrets_of(revision.bundle)
    else:
        raise Refused(f"The stack {body.stack} has no revision yet.")
    return _version_report(catalog.save(access, template, body.note, bundle, secrets))


@router.get(VERSION)
def show_version(request: HttpRequest, network: str, template: str, version: int) -> Any:
    found = catalog.find(access_to(request, network), template, version)
    sources = Sources(bundle := found.open(), found.secrets)
    files = {sources.name(file): "\n".join(sources.lines(file)) for file in bundle.files}
    return _version_report(found) | {"entry": sources.name(bundle.entry), "files": files}


@router.get(VERSION + "/diff/{int:other_version}")
def compare_versions(
    request: HttpRequest, network: str, template: str, version: int, other_version: int
) -> Any:
    access = access_to(request, network)
    old, new = (catalog.find(access, template, each) for each in (version, other_version))
    return {"lines": catalog.compare(old, new)}


@router.delete(VERSION)
def remove_version(request: HttpRequest, network: str, template: str, version: int) -> Any:
    access = access_to(request, network)
    catalog.remove(access, found := catalog.find(access, template, version))
    return _version_report(found)
