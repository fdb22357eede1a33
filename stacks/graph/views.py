"""The graph of a stack or a plan, and the ways from one of its boxes to the rest."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_view
from project.views.paging import page_of
from stacks.graph import drawing
from stacks.language.bundle import Bundle
from stacks.sources import Sources
from stacks.views.finding import any_stack
from stacks.views.history import MOST_LINES
from stacks.views.plans import find_plan
from stacks.views.tabs import live_tab

LINES_BEFORE, LINES_AFTER = 10, 60


@network_view()
def of_stack(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)
    return live_tab(request, stack, "graph", lambda: _graph(drawing.of_stack(stack)))


@network_view(get=Role.OPERATOR)
def of_plan(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job, _ = find_plan(access, pk)
    if not job.result.get("graph"):
        return redirect("plan", access.network.name, pk)
    context = {"job": job, **_graph(drawing.of_plan(job.result))}
    return TemplateResponse(request, "graph/plan.html", context)


@network_view()
def resource(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    """Leads to the resource's row, on whichever page of the overview that is."""
    stack = any_stack(access, name)
    url = stack.get_absolute_url()
    if found := stack.resources.filter(path=_path(request)).only("path", "stack").first():
        size = page_of(request, []).paginator.per_page
        page = stack.resources.filter(path__lt=found.path).count() // size + 1
        url += f"?page={page}#resource-{found.id}"
    return redirect(url)


@network_view()
def line_of_stack(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    revision = any_stack(access, name).revision
    url = reverse("stack-template", args=[access.network.name, name])
    if revision:
        bundle = revision.bundle.open()
        if found := Sources(bundle, revision.given).declaration(_path(request)):
            file = list(bundle.files).index(_file(bundle, found))
            url += f"?file={file}&page={(found['line'] - 1) // MOST_LINES + 1}#L{found['line']}"
    return redirect(url)


@network_view(get=Role.OPERATOR)
def line_of_plan(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job, asked = find_plan(access, pk)
    context: dict[str, Any] = {"job": job, "path": _path(request)}
    if stored := asked.bundle_id and access.network.bundles.filter(id=asked.bundle_id).first():
        sources = Sources(bundle := stored.open(), asked.parameters)
        if found := sources.declaration(_path(request)):
            lines = list(enumerate(sources.lines(_file(bundle, found)), 1))
            near = slice(max(found["line"] - 1 - LINES_BEFORE, 0), found["line"] + LINES_AFTER)
            context |= {"found": found, "lines": lines[near]}
    return TemplateResponse(request, "graph/line.html", context)


def _graph(boxes: list[drawing.Box]) -> dict[str, Any]:
    return {"graph": drawing.as_json(boxes)}


def _path(request: HttpRequest) -> str:
    return request.GET.get("path", "").replace("\0", "")


def _file(bundle: Bundle, declaration: dict[str, Any]) -> str:
    named = (file for file in bundle.files if Sources.name(file) == declaration["file"])
    return next(named, bundle.entry)
