"""A stack's revisions: what each was made from, and how two differ."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from project.networks.access import Access
from project.views.guard import network_view
from project.views.paging import page_of
from stacks.history import compare
from stacks.language.values import masked
from stacks.models import Revision, Stack
from stacks.sources import Sources
from stacks.views.finding import any_stack

MOST_LINES = 5000


def _revision(stack: Stack, number: str) -> Revision:
    if not (number.isdecimal() and len(number) < 10):
        raise Http404
    return get_object_or_404(stack.revisions, number=number)


@network_view()
def revisions(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)
    page = page_of(request, stack.revisions.defer("given", "parameters", "description"))
    context = {"stack": stack, "tab": "revisions", "page": page}
    return TemplateResponse(request, "stacks/revisions.html", context)


@network_view()
def diff(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)
    old, new = (_revision(stack, request.GET.get(key, "")) for key in ("old", "new"))
    page = page_of(request, compare(old, new), MOST_LINES)
    context = {"stack": stack, "tab": "revisions", "old": old, "new": new, "page": page}
    return TemplateResponse(request, "stacks/diff.html", context)


@network_view()
def template(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    stack = any_stack(access, name)
    number = request.GET.get("revision")
    revision = _revision(stack, number) if number else stack.revision
    context: dict[str, object] = {"stack": stack, "tab": "template", "revision": revision}
    if revision:
        bundle = revision.bundle.open()
        sources = Sources(bundle, revision.given, revision.parameters)
        # Files go by their number, since a name may be a URL with a credential in it.
        files = {str(index): file for index, file in enumerate(bundle.files)}
        shown = files.get(request.GET.get("file", ""), bundle.entry)
        context |= {
            "parameters": masked(revision.parameters).items(),
            "files": [(key, sources.name(file), file == shown) for key, file in files.items()],
            "page": page_of(request, list(enumerate(sources.lines(shown), 1)), MOST_LINES),
        }
    return TemplateResponse(request, "stacks/template.html", context)
