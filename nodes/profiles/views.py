from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from nodes.groups.forms import showing_refusals
from nodes.profiles import actions, importing, launching, reports
from nodes.profiles.forms import ImportForm, LaunchForm, ProfileForm
from nodes.profiles.models import Profile
from project.documents import limits
from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views import previews
from project.views.guard import network_action, network_view
from project.views.paging import page_of

for_operators = network_view(Role.OPERATOR, Role.OPERATOR)


@network_view()
def profiles(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, reports.profiles(access.network))
    return TemplateResponse(request, "profiles/list.html", {"page": page})


@network_view(post=Role.OPERATOR)
def profile(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    get_object_or_404(access.network.profiles, name=name)
    form = LaunchForm(request.POST or None, initial={"names": launching.usual_prefix(name)})
    if form.is_valid():
        with showing_refusals(form):
            given = form.cleaned_data
            wanted = name, given["count"], given["names"]
            return redirect(launching.launch(access, *wanted, provision=given["provision"]))
    context = {"profile": reports.profile(access.network, name), "form": form}
    return TemplateResponse(request, "profiles/profile.html", context)


@for_operators
def edit(request: HttpRequest, access: Access, name: str = "") -> HttpResponse:
    new = Profile(network=access.network, extends=request.GET.get("extends", ""))
    profile = get_object_or_404(access.network.profiles, name=name) if name else new
    form = ProfileForm(request.POST or None, profile)
    if form.is_valid():
        with showing_refusals(form):
            given = form.cleaned_data["name"], form.cleaned_data["extends"], form.options
            return redirect(actions.save(access, *given, form.cleaned_data["version"]))
    return TemplateResponse(request, "profiles/edit.html", {"form": form, "name": name})


@for_operators
def remove(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    get_object_or_404(access.network.profiles, name=name)
    if request.method != "POST":
        context = {"profile": reports.profile(access.network, name)}
        return TemplateResponse(request, "profiles/remove.html", context)
    actions.remove(access, name)
    messages.success(request, f"The profile {name} is removed.")
    return redirect("profiles", access.network.name)


@for_operators
def preview(request: HttpRequest, access: Access) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            outcome = importing.preview(access, file.name, data := file.read(limits.FILE_BYTES + 1))
        except Refusal as refusal:
            context["diagnostics"] = refusal.diagnostics
        except Refused as why:
            form.add_error("file", str(why))
        else:
            ticket = previews.keep(access, previews.Preview(file.name, data, outcome.changes))
            context |= vars(outcome) | {"ticket": ticket, "file": file.name}
    return TemplateResponse(request, "profiles/import.html", context)


@network_action()
def apply(request: HttpRequest, access: Access) -> HttpResponse:
    with previews.taken(access, request.POST.get("ticket", "")) as preview:
        importing.apply(access, *preview)
    messages.success(request, f"{preview.file} is imported.")
    return redirect("profiles", access.network.name)
