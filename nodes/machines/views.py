from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from nodes.groups import search
from nodes.machines import actions, sizes
from nodes.machines.forms import ImportForm, LoginForm, SourceForm
from nodes.machines.importing import Import
from nodes.machines.logins import BadField
from nodes.machines.reports import login_report
from nodes.models import Node
from nodes.reach.doors import logins_of
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view
from project.views.live import live_page


def _node(access: Access, pk: UUID) -> Node:
    node: Node = get_object_or_404(search.listed(access.network).select_related("asset"), pk=pk)
    return node


def _back(access: Access, pk: UUID) -> HttpResponse:
    return redirect("machine", access.network.name, pk)


@network_view(get=Role.ADMIN, post=Role.ADMIN)
def add(request: HttpRequest, access: Access) -> HttpResponse:
    source = SourceForm(request.POST or None, request.FILES or None, access)
    if source.is_valid() and "change" not in request.POST:
        try:
            return _preview(request, access, source.cleaned_data)
        except Refused as refusal:
            source.add_error(None, str(refusal))
    return TemplateResponse(request, "machines/source.html", {"form": source})


def _preview(request: HttpRequest, access: Access, source: dict[str, Any]) -> HttpResponse:
    form = ImportForm(request.POST if "add" in request.POST else None, access)
    if form.is_valid():
        try:
            found, nodes = actions.add(access, form.asked(source))
        except Refused as refusal:
            form.add_error(refusal.field if isinstance(refusal, BadField) else None, str(refusal))
        else:
            messages.success(request, f"Machines added: {len(nodes):,}.")
            if found.unpinned:
                messages.warning(request, found.unpinned)
            if not nodes:
                return redirect("nodes", access.network.name)
            return redirect(actions.try_logins(access, nodes))
    found = actions.preview(access, Import(**source))
    context = {"form": form, "source": source, "preview": found.report()}
    return TemplateResponse(request, "machines/preview.html", context)


@network_view()
def machine(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    node = _node(access, pk)
    login = logins_of([node.asset] if node.asset else []).get(node.id)
    own = getattr(login, "machine", None)
    context = {
        "node": node,
        "login": login,
        "report": login and login_report(login),
        "size": sizes.in_words(own.size) if own and own.ram else "",
        "is_machine": bool(own and own.pk == node.id),
        "takes_a_login": actions.takes_a_login(node),
    }
    tests = access.network.jobs.active().filter(kind="sign-in")
    state = (node.status, context["report"], login and login.tested_at)
    return live_page(
        request, "machines/machine.html", lambda: context, state=state, busy=tests.exists()
    )


@network_view(get=Role.ADMIN, post=Role.ADMIN)
def login(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    node = _node(access, pk)
    form = LoginForm(request.POST or None, access, node)
    if not form.save():
        return TemplateResponse(request, "machines/login.html", {"node": node, "form": form})
    actions.try_logins(access, [node])
    return _back(access, pk)


@network_action()
def test(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    actions.try_logins(access, [_node(access, pk)])
    return _back(access, pk)


@network_action(Role.ADMIN)
def accept_key(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    actions.accept_key(access, node := _node(access, pk), request.POST.get("fingerprint", ""))
    actions.try_logins(access, [node])
    return _back(access, pk)


@network_action(Role.ADMIN)
def leasable(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    actions.set_leasable(access, _node(access, pk), "leasable" in request.POST)
    return _back(access, pk)


@network_action(Role.ADMIN)
def release(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    actions.release(access, _node(access, pk))
    return _back(access, pk)
