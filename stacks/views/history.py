"""A stack's revisions: what each was made from, and how two differ."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from project.networks.access import Access
from project.views.guard import network_view
from project.views.paging import page_of
from stacks.history import compare
from stacks.language.bundle import Bundle
from stacks.language.values import masked
from stacks.models import Revision, Stack
from stacks.sources import Sources
from stacks.views.finding import any_stack
from stacks.views.tabs import still_tab

MOST_LINES = 5000


def _revision(stack: Stack, number: str) -> Revision:
    if not (number.isdecimal() and len(number) < 10):
        raise Http404
    return get_object_or_404(stack.revisions, number=number)


@network_view()
def revisions(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)
    found = stack.revisions.defer("given", "parameters", "description")
    return still_tab(request, stack, "revisions", lambda: {"page": page_of(request, found)})


@network_view()
def diff(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)

    def context() -> dict[str, Any]:
        old, new = (_revision(stack, request.GET.get(key, "")) for key in ("old", "new"))
        return {"old": old, "new": new, "page": page_of(request, compare(old, new), MOST_LINES)}

    return still_tab(request, stack, "diff", context)


@network_view()
def template(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)

    def context() -> dict[str, Any]:
        number = request.GET.get("revision")
        if not (revision := _revision(stack, number) if number else stack.revision):
            return {}
        bundle = revision.bundle.open()
        return {
            "revision": revision,
            "parameters": masked(revision.marked_parameters).items(),
            **one_file(request, bundle, Sources(bundle, revision.given, revision.parameters)),
        }

    return still_tab(request, stack, "template", context)


def one_file(request: HttpRequest, bundle: Bundle, sources: Sources) -> dict[str, Any]:
    """Files go by their number, since a name may be a URL with a credential in it."""
    files = {str(index): file for index, file in enumerate(bundle.files)}
    shown = files.get(request.GET.get("file", ""), bundle.entry)
    return {
        "file_name": sources.name(shown),
        "files": [(key, sources.name(file), file == shown) for key, file in files.items()],
        "page": page_of(request, list(enumerate(sources.lines(shown), 1)), MOST_LINES),
    }
