from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from nodes.groups import actions, attachments, layers, marks, search, texts
from nodes.groups.forms import LayerForm, NodeGroupsForm, showing_refusals
from nodes.groups.views.groups import group_of
from nodes.models import KeyPair, Node
from project.documents import limits
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view


def _edit(
    request: HttpRequest, access: Access, owner: layers.Owner, **context: Any
) -> HttpResponse:
    layer = layers.layer_of(owner)
    text = texts.write(marks.hidden(layer.tree))
    form = LayerForm(request.POST or None, initial={"text": text, "version": layer.version})
    if form.is_valid():
        with showing_refusals(form, "text"):
            tree = texts.read_layer("settings", form.cleaned_data["text"].encode())
            changes = actions.set_settings(access, owner, tree, form.cleaned_data["version"])
            messages.success(request, "The settings are saved." if changes else "Nothing changed.")
            return redirect(request.path)
    unset = layers.Merged([(owner, layer.tree)]).unset
    kind = layers.kind_of(owner)
    context |= {kind: owner, "title": layers.title_of(owner), "form": form, "text": text}
    return TemplateResponse(request, f"groups/{kind}_settings.html", context | {"unset": unset})


def _attached(access: Access, node: Node | None) -> dict[str, Any]:
    keys = KeyPair.objects.for_people().filter(network=access.network)
    return {
        "attachments": attachments.listed(access.network, node),
        "keys": keys.values_list("name", flat=True),
    }


def _node(access: Access, pk: UUID) -> Node:
    node: Node = get_object_or_404(search.listed(access.network), pk=pk)
    return node


@network_view(post=Role.OPERATOR)
def of_network(request: HttpRequest, access: Access) -> HttpResponse:
    providers = access.network.providers.values_list("name", flat=True)
    return _edit(request, access, access.network, providers=providers, **_attached(access, None))


@network_view(post=Role.OPERATOR)
def of_provider(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    providers = access.network.providers
    provider = get_object_or_404(providers, name=name)
    return _edit(request, access, provider, providers=providers.values_list("name", flat=True))


@network_view(post=Role.OPERATOR)
def of_group(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    return _edit(request, access, group_of(access, name))


@network_view(post=Role.OPERATOR)
def of_node(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    node = _node(access, pk)
    context = {
        "settings": layers.settings_of([node])[node.id].settings,
        "groups_form": NodeGroupsForm(initial={"groups": layers.own_groups([node])[node.id]}),
        "inherited": attachments.listed(access.network, None),
    }
    return _edit(request, access, node, **context, **_attached(access, node))


@network_action()
def node_groups(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    node, form = _node(access, pk), NodeGroupsForm(request.POST)
    if not form.is_valid():
        raise Refused(str(form.errors["groups"][0]))
    if "groups" in request.POST:
        actions.set_groups(access, node, form.cleaned_data["groups"])
    return redirect("node-settings", access.network.name, pk)


@network_action()
def attach(request: HttpRequest, access: Access, pk: UUID | None = None) -> HttpResponse:
    node = _node(access, pk) if pk else None
    files, key, gone = (
        request.FILES.getlist("files"),
        request.POST.get("key"),
        request.POST.get("detach"),
    )
    if not (files or key or gone):
        raise Refused("Choose a file or a key.")
    with actions.changing(access):
        for file in files:
            attachments.attach_file(access, node, str(file.name), file.read(limits.FILE_BYTES + 1))
        if key:
            attachments.attach_key(access, node, key)
        if gone:
            attachments.detach(access, node, gone)
    name = access.network.name
    return redirect("node-settings", name, pk) if pk else redirect("settings", name)
