from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from nodes.batches.actions import submit
from nodes.control import actions, discovery, reports
from nodes.control.forms import ActionForm
from nodes.groups.references import split
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view
from project.views.live import live_page
from project.views.paging import page_of


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def act(request: HttpRequest, access: Access) -> HttpResponse:
    form = ActionForm(request.POST or None, access.network, request.GET.dict())
    if form.is_valid():
        try:
            return _carry_out(request, access, form)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return TemplateResponse(request, "control/act.html", {"form": form})


def _carry_out(request: HttpRequest, access: Access, form: ActionForm) -> HttpResponse:
    action, references = form.cleaned_data["action"], form.cleaned_data["nodes"]
    if action == "image":
        name = form.cleaned_data["name"]
        return redirect(actions.make_image(access, references, name, form.pace))
    if action != "destroy":
        return redirect(submit(access, actions.POWER[action](), references, form.pace))
    doomed = actions.removals(access, references)
    context = {"doomed": doomed, "words": actions.to_type(doomed), "pace": form.pace.model_dump()}
    if "confirm" in request.POST:
        try:
            return redirect(actions.destroy(access, doomed, request.POST["confirm"], form.pace))
        except Refused as refusal:
            context["refusal"] = str(refusal)
    return TemplateResponse(request, "control/destroy.html", context)


@network_action()
def forget(request: HttpRequest, access: Access) -> HttpResponse:
    nodes = actions.forget(access, split(request.POST.get("nodes", "")))
    messages.success(request, f"Stackyard has forgotten {', '.join(map(str, nodes))}.")
    return redirect("nodes", access.network.name)


@network_view()
def images(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, actions.images(access))
    state = [(each.id, each.offered_id) for each in page]
    return live_page(
        request, "control/images.html", lambda: {"page": page}, state=state, busy=False
    )


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def remove_image(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    made = get_object_or_404(actions.images(access), pk=pk)
    if request.method != "POST":
        return TemplateResponse(request, "control/remove_image.html", {"made": made})
    if request.POST.get("confirm", "").strip() != made.name:
        raise Refused(f'Type "{made}" to remove it.')
    return redirect(actions.remove_image(access, made.provider, made.name))


@network_view(get=Role.OPERATOR)
def choose_provider(request: HttpRequest, access: Access) -> HttpResponse:
    providers = access.network.providers.exclude(driver="servers").defer("settings", "offers")
    return TemplateResponse(request, "control/providers.html", {"providers": providers})


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def discovered(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    provider = get_object_or_404(access.network.providers, name=name)
    if request.method == "POST":
        actions.discover(access, provider)
        return redirect("discovered", access.network.name, name)
    job = access.network.jobs.filter(subject=discovery.subject(provider)).first()
    busy = bool(job and job.is_active)

    def context() -> dict[str, object]:
        page = page_of(request, discovery.free(provider))
        rows = list(map(reports.machine_report, page))
        return {"provider": provider, "job": job, "page": page, "rows": rows}

    # Once the list is there it stays still, so that no tick is lost.
    return live_page(
        request, "control/discovered.html", context, state=0, busy=busy, final=not busy
    )


@network_action()
def take_in(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    provider = get_object_or_404(access.network.providers, name=name)
    nodes = actions.take_in(access, provider, request.POST.getlist("machine"))
    messages.success(request, "Taken in. To use SSH on such a node, give it a login on its page.")
    return redirect(nodes[0]) if len(nodes) == 1 else redirect("nodes", access.network.name)
