from collections.abc import Callable
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.dateparse import parse_datetime

from nodes.batches.actions import submit, submit_on
from nodes.groups import search
from nodes.provisioning import actions, reports, setup
from nodes.provisioning.errands import Provision
from nodes.provisioning.forms import NodeForm, ProvisionForm, RunListForm, ScriptForm, SourceForm
from nodes.provisioning.models import BootstrapScript, Source, Stage
from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view
from project.views.live import live_page

for_operators = network_view(Role.OPERATOR, Role.OPERATOR)


def _form_page(
    request: HttpRequest,
    access: Access,
    form: forms.Form,
    act: Callable[[], object],
    template: str = "provisioning/form.html",
    **context: Any,
) -> HttpResponse:
    """A refusal is shown beside what was typed. A job leads to its page."""
    try:
        if form.is_valid():
            if isinstance(result := act(), Job):
                return redirect(result)
            messages.success(request, "Saved.")
            return redirect("provisioning", access.network.name)
    except (Refused, Refusal) as refusal:
        form.add_error(None, str(refusal))
    return TemplateResponse(request, template, {"form": form, **context})


@for_operators
def add(request: HttpRequest, access: Access) -> HttpResponse:
    providers = list(access.network.providers.all())
    usual = (each.name for each in actions.likely_providers(access.network))
    name = request.GET.get("provider") or next(usual, None)
    provider = actions.chosen_provider(access.network, name)
    form = NodeForm(request.POST or None, provider)

    def act() -> Job:
        provision = form.cleaned_data["provision"]
        return actions.add_node(access, provider, form.recipe, provision=provision)

    context: dict[str, Any] = {"provider": provider, "providers": providers}
    return _form_page(request, access, form, act, "provisioning/add.html", **context)


@for_operators
def provision(request: HttpRequest, access: Access) -> HttpResponse:
    form = ProvisionForm(request.POST or None, access, " ".join(request.GET.getlist("nodes")))

    def act() -> Job:
        return submit(access, form.errand, form.cleaned_data["nodes"], form.pace)

    return _form_page(request, access, form, act, title="Provision nodes", button="Start")


@network_view()
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    own = {name: Source(name=name) for name in (Source.PROJECT, Source.IDENTITIES)}
    stored = {each.name: each for each in access.network.sources.defer("archive", "secret")}
    context = {
        "sources": (own | stored).values(),
        "script": BootstrapScript.of(access.network),
        "run_lists": list(setup.run_lists(access.network).items()),
    }
    return TemplateResponse(request, "provisioning/overview.html", context)


@for_operators
def script(request: HttpRequest, access: Access) -> HttpResponse:
    form = ScriptForm(request.POST or None, initial={"text": BootstrapScript.of(access.network)})

    def act() -> None:
        setup.set_script(access, form.cleaned_data["text"])

    return _form_page(request, access, form, act, title="The network's bootstrap script")


@for_operators
def run_list(request: HttpRequest, access: Access) -> HttpResponse:
    group = request.GET.get("group", "")
    files = "\n".join(setup.run_lists(access.network).get(group, ()))
    form = RunListForm(request.POST or None, initial={"group": group, "paths": files})

    def act() -> None:
        setup.set_run_list(access, form.cleaned_data["group"], form.cleaned_data["paths"])

    return _form_page(request, access, form, act, title="A group's run list")


@for_operators
def source(request: HttpRequest, access: Access) -> HttpResponse:
    name = request.GET.get("name", "")
    stored = next((s for s in access.network.sources.defer("archive") if s.name == name), None)
    initial = dict(reports.of_source(stored)) if stored else {}
    form = SourceForm(request.POST or None, request.FILES or None, access, name, initial)

    def act() -> Source:
        named = name or form.cleaned_data["name"]
        if not name and not Source(name=named).is_package:
            raise Refused(f'"{named}" cannot name a package.')
        if not name and access.network.sources.filter(name=named).exists():
            raise Refused(f'There is a package "{named}" already.')
        if file := form.cleaned_data["archive"]:
            return setup.upload(access, named, {file.name: file.read()})
        return setup.set_repository(access, named, form.remote)

    title = f"The {Source(name=name)}" if name else "A new package"
    return _form_page(request, access, form, act, title=title)


@network_action()
def remove_source(request: HttpRequest, access: Access) -> HttpResponse:
    setup.remove_source(access, request.GET.get("name", ""))
    messages.success(request, "Removed. Nodes keep their copies until they are seeded again.")
    return redirect("provisioning", access.network.name)


@network_view(post=Role.OPERATOR)
def stages(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    node = get_object_or_404(search.listed(access.network).select_related("asset"), pk=pk)
    if request.method == "POST":
        chosen = [stage for stage in Stage if stage in request.POST.get("stages", "").split()]
        errand = Provision(stages=chosen, dry_run="dry_run" in request.POST)
        return redirect(submit_on(access, errand, [node]))
    found = reports.of_stages(node)

    def context() -> dict[str, Any]:
        seed = node.stages.filter(stage=Stage.SEED).defer("files").first()
        changed = reports.changed_since(seed) if seed else []
        shown = [each | {"at": parse_datetime(each["at"] or "")} for each in found]
        files = reports.files_to_run(node)
        return {"node": node, "stages": shown, "changed": changed, "files": files}

    busy = any(each["status"] == "running" for each in found)
    state = found, node.status
    return live_page(request, "provisioning/stages.html", context, state=state, busy=busy)
