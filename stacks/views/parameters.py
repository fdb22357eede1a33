"""The second step of a deploy: the stack's name, its provider and its parameters."""

from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils.text import slugify

from nodes.models import Provider
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.site import status
from project.views.guard import network_view
from project.views.paging import page_of
from stacks import actions
from stacks.engine.request import Request
from stacks.forms.deploy import DeployForm
from stacks.history import Side, compare_files
from stacks.inputs import parameters_of, parameters_with_kept
from stacks.language.bundle import Bundle
from stacks.language.program import Program, load
from stacks.models import Revision, Stack, StoredBundle
from stacks.resources import SCHEMAS
from stacks.trimming import named_files
from stacks.views.finding import live_stack
from stacks.views.history import MOST_LINES
from stacks.views.plans import find_plan, show_plan


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def parameters(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    stored = get_object_or_404(access.network.bundles, pk=pk)
    program = load(stored.open(), SCHEMAS)
    stack = live_stack(access, name) if (name := request.GET.get("stack")) else None
    planned = _planned(request, access, stored)
    providers = list(access.network.providers.all())
    provider = stack.provider if stack else _provider(request, access, providers, planned)
    earlier = _earlier(stack.revision if stack else None, planned, stored, program)
    initial = _initial(program.bundle, planned)
    form = DeployForm(request.POST or None, initial, program, provider, stack, earlier)
    if "switch" in request.POST:
        form.change_provider()
    elif form.is_valid():
        try:
            return show_plan(access, _request(access, form, stack, provider, stored))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    form.ask_again_for_secrets()
    context: dict[str, Any] = {
        "form": form,
        "program": program,
        "stack": stack,
        "provider": provider,
        "providers": providers,
        "pk": pk,
    }
    if stack and stack.revision and stack.revision.bundle_id != stored.id:
        new = Side("new", named_files(program.bundle, program.library))
        lines = compare_files(Side.of(stack.revision), new)
        context |= {"is_new_template": True, "page": page_of(request, lines, MOST_LINES)}
    return TemplateResponse(request, "stacks/parameters.html", context)


def _planned(request: HttpRequest, access: Access, stored: StoredBundle) -> Request | None:
    """What was asked last time, when the user has come back from its plan."""
    if "plan" not in request.GET:
        return None
    with suppress(ValueError):
        _, asked = find_plan(access, UUID(request.GET["plan"]))
        if asked.bundle_id == stored.id:
            return asked
    raise Http404


def _provider(
    request: HttpRequest, access: Access, providers: list[Provider], planned: Request | None
) -> Provider:
    if name := request.POST.get("provider"):
        return actions.find_provider(access, name)
    if not providers:
        raise Refused("This network has no provider. An admin must add one first.")
    before = planned.provider_id if planned else None
    off = status.left_out()
    return min(
        providers, key=lambda each: (each.id != before, each.driver in off, each.is_simulated)
    )


def _earlier(
    last: Revision | None, planned: Request | None, stored: StoredBundle, program: Program
) -> dict[str, Any]:
    if planned:
        return parameters_of(planned, program, last)
    if last is None:
        return {}
    given: dict[str, Any] = last.given
    return given if last.bundle_id == stored.id else parameters_with_kept(program, {}, last)


def _initial(bundle: Bundle, planned: Request | None) -> dict[str, str]:
    if planned:
        return {"name": planned.name, "renames": "\n".join(map(" = ".join, planned.renames))}
    name = slugify(PurePosixPath(bundle.entry).stem)
    return {"name": name if actions.NAME.fullmatch(name) else ""}


def _request(
    access: Access, form: DeployForm, stack: Stack | None, provider: Provider, stored: StoredBundle
) -> Request:
    named = named_files(whole := stored.open())
    if len(named.files) < len(whole.files):
        stored = StoredBundle.store(access.network, named)
    return actions.request_deploy(
        access,
        stack.name if stack else form.cleaned_data["name"],
        provider,
        stored,
        form.given(),
        renames=form.cleaned_data.get("renames", ()),
        keep_parameters=False,
    )
