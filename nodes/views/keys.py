from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from nodes import key_pairs
from nodes.forms import PublicKeyForm
from nodes.ssh.keys import fingerprint
from project.networks.access import Access
from project.networks.models import Role
from project.views.downloads import as_file
from project.views.guard import network_action, network_view


@network_view(post=Role.OPERATOR)
def keys(request: HttpRequest, access: Access) -> HttpResponse:
    form = PublicKeyForm(request.POST or None, access.network)
    if form.is_valid():
        key = key_pairs.add(access, **form.cleaned_data)
        messages.success(request, f"The key {key} can now be chosen for new nodes.")
        return redirect("keys", access.network.name)
    rows = [(key, fingerprint(key.public_key)) for key in key_pairs.listed(access)]
    return TemplateResponse(request, "nodes/keys.html", {"rows": rows, "form": form})


@network_action()
def download(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    key = key_pairs.download(access, pk)
    return as_file(key_pairs.file_name(access, key), key.private_key)


@network_action()
def remove(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    key = key_pairs.remove(access, pk)
    messages.success(request, f"The key {key} is no longer offered. Nodes that have it keep it.")
    return redirect("keys", access.network.name)
