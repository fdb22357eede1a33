"""What leaves and enters as a file."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from nodes.groups import exporting, importing
from nodes.groups.forms import ImportForm, showing_refusals
from nodes.groups.inventory import as_yaml
from project.documents import limits
from project.networks.access import Access
from project.networks.models import Role
from project.views import previews
from project.views.downloads import as_file
from project.views.guard import network_action, network_view


def _download(name: str, text: str) -> HttpResponse:
    return as_file(name, text, "application/yaml; charset=utf-8")


@network_view()
def inventory(request: HttpRequest, access: Access) -> HttpResponse:
    return _download(f"{access.network}-inventory.yaml", as_yaml(access))


@network_view(get=Role.ADMIN)
def export(request: HttpRequest, access: Access) -> HttpResponse:
    return _download(f"{access.network}.yaml", exporting.export(access))


@network_view(get=Role.ADMIN, post=Role.ADMIN)
def preview(request: HttpRequest, access: Access) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        file = form.cleaned_data["file"]
        with showing_refusals(form, "file"):
            data = file.read(limits.FILE_BYTES + 1)
            changes = importing.preview(access, importing.read(file.name, data))
            ticket = previews.keep(access, previews.Preview(file.name, data, changes))
            context |= {"changes": changes, "ticket": ticket, "file": file.name}
    return TemplateResponse(request, "groups/import.html", context)


@network_action(Role.ADMIN)
def apply(request: HttpRequest, access: Access) -> HttpResponse:
    with previews.taken(access, request.POST.get("ticket", "")) as (name, data, shown):
        importing.apply(access, importing.read(name, data), shown)
    messages.success(request, f"{name} is imported.")
    return redirect("settings", access.network.name)
