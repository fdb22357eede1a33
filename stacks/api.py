"""The routes of stacks."""

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import Field

from project.api import access_to
from project.api.paging import Page, Paging
from project.jobs.reports import EventReport, Started, event_report, started
from project.networks.access import Access
from project.networks.models import Role
from stacks import actions, reports, scaling
from stacks.api_bodies import Consent, Options, Scale, Upload
from stacks.checking import refuse_what_is_plainly_wrong
from stacks.engine.request import Request
from stacks.language.program import load
from stacks.models import Stack, StoredBundle
from stacks.resources import SCHEMAS
from stacks.trimming import named_files

STACK = "networks/{network}/stacks/{name}"

router = Router(tags=["Stacks"])


class Deletion(Consent):
    leave: list[str] = Field([], description="Resources to leave as they are.")


def find_stack(request: HttpRequest, network: str, name: str) -> tuple[Access, Stack]:
    access = access_to(request, network)
    if stack := access.network.stacks.live().filter(name=name).first():
        return access, stack
    raise Http404(f'There is no stack "{name}".')


def stack_to_change(request: HttpRequest, network: str, name: str) -> tuple[Access, Stack]:
    access, stack = find_stack(request, network, name)
    access.require(Role.OPERATOR)
    return access, stack


def _request_for(access: Access, name: str, body: Upload) -> Request:
    access.require(Role.OPERATOR)
    provider = actions.find_provider(access, body.provider, name)
    program = load(body.open(access), SCHEMAS)
    refuse_what_is_plainly_wrong(
        access, name, provider, program, body.parameters, body.keep_parameters
    )
    return actions.request_deploy(
        access,
        name,
        provider,
        StoredBundle.store(access.network, named_files(program.bundle, program.library)),
        body.parameters,
        renames=list(body.renames.items()),
        keep_parameters=body.keep_parameters,
    )


def _deploy(access: Access, request: Request, options: Options | None) -> Started:
    if options:
        request.allow_data_loss = options.allow_data_loss
        request.rollback_on_failure = options.rollback_on_failure
    return started(actions.deploy(access, request))


@router.get("networks/{network}/stacks")
def list_stacks(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[reports.StackSummary]:
    """List the stacks."""
    return paging.of(reports.listed(access_to(request, network)), reports.stack_summary)


@router.put(STACK)
def deploy_stack(request: HttpRequest, network: str, name: str, body: Upload) -> Started:
    """Create or update a stack."""
    access = access_to(request, network)
    return _deploy(access, _request_for(access, name, body), body)


@router.get(STACK)
def show_stack(
    request: HttpRequest, network: str, name: str, reveal: bool = False
) -> reports.StackDetail:
    """Show a stack.

    A deleted one is 404. `reveal` shows secret outputs, and needs an operator.
    """
    return reports.stack_detail(*find_stack(request, network, name), reveal=reveal)


@router.delete(STACK)
def delete_stack(
    request: HttpRequest,
    network: str,
    name: str,
    query: Query[Deletion],
    body: Consent | None = None,
) -> Started:
    """Delete a stack."""
    access, stack = find_stack(request, network, name)
    # Some clients cannot send a body with DELETE, and others would not think of the query.
    options = Options(allow_data_loss=query.allow_data_loss or bool(body and body.allow_data_loss))
    return _deploy(access, actions.request_delete(stack, query.leave), options)


@router.post(f"{STACK}/plan")
def plan_stack(request: HttpRequest, network: str, name: str, body: Upload) -> Started:
    """Plan a deploy.

    The job ends with `plan`.
    """
    access = access_to(request, network)
    return started(actions.plan(access, _request_for(access, name, body)))


@router.post(f"{STACK}/retry")
def retry_stack(
    request: HttpRequest, network: str, name: str, body: Options | None = None
) -> Started:
    """Go on after a failure."""
    access, stack = stack_to_change(request, network, name)
    return _deploy(access, actions.request_retry(stack), body)


@router.post(f"{STACK}/rollback")
def roll_back(
    request: HttpRequest, network: str, name: str, body: Options | None = None
) -> Started:
    """Go back after a failure."""
    access, stack = stack_to_change(request, network, name)
    return _deploy(access, actions.request_rollback(stack), body)


@router.post(f"{STACK}/scale")
def scale_stack(request: HttpRequest, network: str, name: str, body: Scale) -> Started:
    """Resize a scaling group, or run a policy."""
    access, stack = stack_to_change(request, network, name)
    return _deploy(access, scaling.request_scale(stack, body.resource, body.size), body)


@router.get(f"{STACK}/events")
def list_events(
    request: HttpRequest, network: str, name: str, paging: Query[Paging], since: int = 0
) -> Page[EventReport]:
    """List a stack's events.

    Oldest first. To follow them, send the `id` of the last that you saw as `since`.
    """
    events = reports.events_of(find_stack(request, network, name)[1]).filter(id__gt=since)
    return paging.of(events, event_report)


@router.get(f"{STACK}/revisions")
def list_revisions(
    request: HttpRequest, network: str, name: str, paging: Query[Paging]
) -> Page[reports.RevisionReport]:
    """List a stack's revisions.

    Newest first.
    """
    return paging.of(find_stack(request, network, name)[1].revisions.all(), reports.revision_report)


@router.post(STACK + "/revisions/{int:number}/deploy")
def return_to_revision(
    request: HttpRequest, network: str, name: str, number: int, body: Options | None = None
) -> Started:
    """Deploy a revision again.

    For the current one, this repairs drift.
    """
    access, stack = find_stack(request, network, name)
    return _deploy(
        access,
        actions.request_return(stack, get_object_or_404(stack.revisions, number=number)),
        body,
    )
