"""The stack and job routes of the HTTP API. `docs/reference/api.md` describes them."""

import json
import uuid
from typing import Any, Self

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema
from pydantic import Base64Bytes, ConfigDict, model_validator

from project.api import access_to, caller
from project.errors import Refused
from project.jobs import control
from project.jobs.models import Job
from project.jobs.reports import event_report, job_report
from project.jobs.waiting import MOST_WAIT_SECONDS, while_active
from project.networks.access import Access
from project.networks.models import Network, Role
from stacks import actions, reports, scaling
from stacks.checking import refuse_what_is_plainly_wrong
from stacks.engine.request import Request
from stacks.language.bundle import Bundle, entry_candidates, unpack
from stacks.models import Stack, StoredBundle

MOST_EVENTS = 1000
STACK = "networks/{network}/stacks/{name}"

router = Router()


class Options(Schema):
    model_config = ConfigDict(extra="forbid")

    allow_data_loss: bool = False
    rollback_on_failure: bool = False


class Scale(Options):
    resource: str
    size: int | None = None


class Upload(Options):
    provider: str | None = None
    template: str | dict[str, Any] | None = None
    archive: Base64Bytes | None = None
    files: dict[str, str] = {}
    environment: str | dict[str, Any] | None = None
    parameters: dict[str, Any] = {}
    keep_parameters: bool = True
    renames: dict[str, str] = {}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.template is None) == (self.archive is None):
            raise ValueError("Give either a template, or an archive that holds one.")
        return self

    def bundle(self) -> Bundle:
        uploads = {name: _as_bytes(text) for name, text in self.files.items()}
        uploads |= {} if self.archive is None else {"archive.zip": self.archive}
        files = unpack(uploads) if uploads else {}
        if self.template is None:
            entry = _entry_of(files)
        else:
            files[entry := "(template)"] = _as_bytes(self.template)
        if self.environment is None:
            return Bundle(entry, files)
        files["(environment)"] = _as_bytes(self.environment)
        return Bundle(entry, files, ("(environment)",))


def _entry_of(files: dict[str, bytes]) -> str:
    found = entry_candidates(files)
    if len(found) != 1:
        raise Refused(f"The archive needs one main template. It has: {', '.join(found) or 'none'}.")
    return found[0]


def _as_bytes(content: str | dict[str, Any]) -> bytes:
    return (content if isinstance(content, str) else json.dumps(content)).encode(errors="replace")


def _stack(request: HttpRequest, network: str, name: str) -> tuple[Access, Stack]:
    access = access_to(request, network)
    if stack := access.network.stacks.live().filter(name=name).first():
        return access, stack
    raise Http404(f'There is no stack "{name}".')


def _request_for(access: Access, name: str, body: Upload) -> Request:
    access.require(Role.OPERATOR)
    provider, bundle = actions.find_provider(access, body.provider, name), body.bundle()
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
