from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.http import content_disposition_header

from nodes.forms import PublicKeyForm
from nodes.models import KeyPair
from nodes.ssh.keys import fingerprint
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view


def file_name(access: Access, key: KeyPair) -> str:
    return f"stackyard-{access.network}-{key}.key"


def _keys(access: Access) -> QuerySet[KeyPair]:
    return KeyPair.objects.for_people().filter(network=access.network)


@network_view(post=Role.OPERATOR)
def keys(request: HttpRequest, access: Access) -> HttpResponse:
    form = PublicKeyForm(request.POST or None, access.network)
    if form.is_valid():
        key = access.network.key_pairs.create(**form.cleaned_data)
        access.audit("key.add", key.name, fingerprint(key.public_key))
        messages.success(request, f"The key {key} can now be chosen for new nodes.")
        return redirect("keys", access.network.name)
    found = _keys(access).defer("private_key").annotate(is_pair=Q(private_key__isnull=False))
    rows = [(key, fingerprint(key.public_key)) for key in found]
    return TemplateResponse(request, "nodes/keys.html", {"rows": rows, "form": form})


@network_action()
def download(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    key = get_object_or_404(_keys(access), pk=pk, private_key__isnull=False)
    access.audit("key.download", key.name)
    headers = {"Content-Disposition": content_disposition_header(True, file_name(access, key))}
    return HttpResponse(key.private_key, content_type="application/octet-stream", headers=headers)


@network_action()
def remove(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    key = get_object_or_404(_keys(access), pk=pk, private_key__isnull=True)
    key.delete()
    access.audit("key.remove", key.name)
    messages.success(request, f"The key {key} is no longer offered. Nodes that have it keep it.")
    return redirect("keys", access.network.name)
