"""The buttons for volumes. Each makes one state, and leads to its preview."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from nodes.holdings import Holding, all_volumes
from nodes.models import IN_NO_STACK
from nodes.states import actions
from nodes.states.forms import AttachForm, NewVolumeForm
from nodes.states.runs import PREVIEW
from nodes.states.state import Function, State
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view

form_view = network_view(get=Role.OPERATOR, post=Role.OPERATOR)


@form_view
def new(request: HttpRequest, access: Access) -> HttpResponse:
    form = NewVolumeForm(request.POST or None, access.network)
    if form.is_valid():
        given = form.cleaned_data
        return _preview(access, f"Make the volume {given['name']}", "volume_present", **given)
    return TemplateResponse(request, "states/form.html", {"form": form, "title": "New volume"})


@form_view
def attach(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    volume = _volume(access, pk)
    beside = access.network.nodes.filter(IN_NO_STACK, provider=volume.asset.provider)
    nodes = list(beside.only("name", "network"))
    form = AttachForm(request.POST or None, [volume], nodes)
    lack = "" if nodes else f"{volume.asset.provider} has no node outside a stack."
    return _attach(request, access, form, f"Attach {volume.name}", lack)


@form_view
def attach_to(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    node = get_object_or_404(access.network.nodes, pk=pk)
    volumes = all_volumes(access, IN_NO_STACK, provider=node.provider_id)
    spare = [each for each in volumes if each.is_free_volume and not each.node]
    form = AttachForm(request.POST or None, spare, [node])
    lack = "" if spare else f"{node.provider} has no spare volume."
    return _attach(request, access, form, f"Attach a volume to {node}", lack)


@network_action()
def detach(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    volume = _volume(access, pk)
    server = volume.node and volume.node.name
    title = f"Detach {volume.name}"
    return _preview(access, title, "volume_detached", **_which(volume), server_name=server)


@network_action()
def delete(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    volume = _volume(access, pk)
    return _preview(access, f"Delete the volume {volume.name}", "volume_absent", **_which(volume))


def _attach(
    request: HttpRequest, access: Access, form: AttachForm, title: str, lack: str
) -> HttpResponse:
    if not form.is_valid():
        context = {"form": form, "title": title, "lack": lack}
        return TemplateResponse(request, "states/form.html", context)
    volume, node, device = (form.cleaned_data[name] for name in ("volume", "node", "device"))
    given = _which(volume) | {"server_name": node.name, "device": device}
    return _preview(access, f"Attach {volume.name} to {node}", "volume_attached", **given)


def _volume(access: Access, pk: UUID) -> Holding:
    if not (found := all_volumes(access, pk=pk)):
        raise Http404("There is no such volume.")
    if not found[0].is_free_volume:
        raise Refused("This volume is a stack's, or has no name by which a state could know it.")
    return found[0]


def _which(volume: Holding) -> dict[str, Any]:
    return {"name": volume.name, "provider": volume.asset.provider.name}


def _preview(
    access: Access, title: str, function: Function, name: str, **given: Any
) -> HttpResponse:
    arguments = {key: value for key, value in given.items() if value}
    state = State(key=name, function=function, name=name, arguments=arguments)
    return redirect(actions.submit(access, [state], test=True, title=PREVIEW + title))
