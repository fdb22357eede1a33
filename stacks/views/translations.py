"""The HOT that a TOSCA template is deployed as, to read and to download."""

import itertools
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from project.networks.access import Access
from project.networks.models import Role
from project.views.downloads import as_file
from project.views.guard import network_view
from project.views.paging import page_of
from stacks import translations
from stacks.inputs import translation_of
from stacks.models import Revision, Stack
from stacks.views.finding import any_stack
from stacks.views.history import MOST_LINES
from stacks.views.plans import find_plan
from stacks.views.tabs import still_tab


@network_view()
def of_stack(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)
    if (revision := stack.revision) is None:
        raise Http404
    if "download" in request.GET:
        return _download(name, translations.of_revision(revision))
    return still_tab(
        request,
        stack,
        "translation",
        lambda: _shown(request, name, translations.of_revision(revision)),
    )


@network_view(get=Role.OPERATOR)
def of_plan(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job, asked = find_plan(access, pk)
    text = translations.of_request(access, asked)
    if "download" in request.GET:
        return _download(asked.name, text)
    context = {"plan": job, **_shown(request, asked.name, text)}
    return TemplateResponse(request, "stacks/translation.html", context)


def _download(name: str, text: str) -> HttpResponse:
    return as_file(f"{name}_hot.yaml", text, "application/yaml; charset=utf-8")


def _shown(request: HttpRequest, name: str, text: str) -> dict[str, Any]:
    lines = list(enumerate(text.splitlines(), 1))
    return {"name": name, "page": page_of(request, lines, MOST_LINES)}


def by_node(stack: Stack, resources: Iterable[Any]) -> list[tuple[str, list[Any]]]:
    """Under the TOSCA node that each comes from. In the other dialects, all are under ""."""
    nodes = _nodes(stack.revision_id, stack.id) if stack.is_tosca else {}

    def node(resource: Any) -> str:
        return nodes.get(resource.path.partition("/")[0], "")

    return [
        (name, list(rows)) for name, rows in itertools.groupby(sorted(resources, key=node), node)
    ]


@lru_cache(maxsize=256)
def _nodes(revision_id: int, stack_id: UUID) -> dict[str, str]:
    """A revision never changes, and its stack's page asks twice a second."""
    translation = translation_of(Revision.objects.get(id=revision_id, stack=stack_id))
    return translation.nodes if translation else {}
