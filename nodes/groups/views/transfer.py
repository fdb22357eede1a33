"""What leaves and enters as a file."""

import secrets
from typing import Any

from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.http import content_disposition_header

from nodes.groups import exporting, importing
from nodes.groups.forms import ImportForm, showing_refusals
from nodes.groups.inventory import as_yaml
from project import vault
from project.documents import limits
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view

PREVIEW_SECONDS = 3600


def _download(name: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, content_type="application/yaml; charset=utf-8", headers=headers)


@network_view()
def inventory(request: HttpRequest, access: Access) -> HttpResponse:
    return _download(f"{access.network}-inventory.yaml", as_yaml(access))


@network_view(get=Role.ADMIN)
def export(request: HttpRequest, access: Access) -> HttpResponse:
    return _download(f"{access.network}.yaml", exporting.export(access))


def _key(access: Access, ticket: str) -> str:
    return f"import:{access.network.id}:{ticket.encode()[:32].hex()}"


@network_view(get=Role.ADMIN, post=Role.ADMIN)
def preview(request: HttpRequest, access: Access) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        file = form.cleaned_data["file"]
        with showing_refusals(form, "file"):
            data, ticket = file.read(limits.FILE_BYTES + 1), secrets.token_hex(16)
            changes = importing.preview(access, importing.read(file.name, data))
            # The file waits here and not in the page, since a person may have put secrets in it.
            waiting = file.name, vault.encrypt(data), changes
            cache.set(_key(access, ticket), waiting, PREVIEW_SECONDS)
            context |= {"changes": changes, "ticket": ticket, "file": file.name}
    return TemplateResponse(request, "groups/import.html", context)


@network_action(Role.ADMIN)
def apply(request: HttpRequest, access: Access) -> HttpResponse:
    key = _key(access, request.POST.get("ticket", ""))
    if not (waiting := cache.get(key)):
        raise Refused("That preview has lapsed. Choose the file again.")
    name, token, shown = waiting
    importing.apply(access, importing.read(name, vault.decrypt(token)), shown)
    cache.delete(key)
    messages.success(request, f"{name} is imported.")
    return redirect("settings", access.network.name)
