from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from nodes.groups import actions, reports, search
from nodes.groups.forms import MembersForm, NewGroupForm, showing_refusals
from nodes.groups.models import Group
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view
from project.views.paging import page_of


def group_of(access: Access, name: str) -> Group:
    return get_object_or_404(access.network.node_groups, name=name)


@network_view(post=Role.OPERATOR)
def groups(request: HttpRequest, access: Access) -> HttpResponse:
    form = NewGroupForm(request.POST or None, access.network)
    if form.is_valid():
        with showing_refusals(form):
            return redirect(actions.add(access, **form.cleaned_data))
    context = {"page": page_of(request, reports.groups(access.network)), "form": form}
    return TemplateResponse(request, "groups/list.html", context)


@network_view(post=Role.OPERATOR)
def group(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    group, form = group_of(access, name), MembersForm(request.POST or None, access.network)
    if form.is_valid():
        with showing_refusals(form):
            return redirect(actions.add(access, name, **form.cleaned_data))
    page = page_of(request, search.Filters(group=name).to_page(access.network))
    context = {"group": group, "page": page, "nodes": search.rows(access.network, page)}
    return TemplateResponse(request, "groups/group.html", context | {"form": form})


@network_action()
def take_out(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    group = group_of(access, name)
    actions.take_out(access, group, request.POST.getlist("nodes"), request.POST.getlist("holds"))
    return redirect(group)


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def delete(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    group = group_of(access, name)
    if request.method != "POST":
        context = {"group": group, "names": sorted(reports.layer(group)["settings"])}
        return TemplateResponse(request, "groups/delete.html", context)
    if request.POST.get("name", "").strip() != name:
        raise Refused("Type the group's name to delete it.")
    actions.delete(access, group)
    messages.success(request, f"The group {name} is deleted.")
    return redirect("groups", access.network.name)
