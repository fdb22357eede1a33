"""The pages of a network's catalog."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view
from project.views.paging import page_of
from stacks import catalog as shipped
from stacks.editor import actions
from stacks.language.bundle import Bundle
from stacks.language.values import Value
from stacks.sources import Sources
from stacks.views.history import MOST_LINES, one_file


@network_view()
def catalog(request: HttpRequest, access: Access) -> HttpResponse:
    context = {"page": page_of(request, actions.newest(access)), "shipped": shipped.entries()}
    return TemplateResponse(request, "editor/catalog.html", context)


@network_view()
def template(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    context = {"name": name, "page": page_of(request, actions.versions(access, name))}
    return TemplateResponse(request, "editor/versions.html", context)


@network_view()
def version(request: HttpRequest, access: Access, name: str, number: int) -> HttpResponse:
    found = actions.find(access, name, number)
    bundle = found.open()
    shown = one_file(request, bundle, Sources(bundle, found.secrets))
    context = {"name": name, "version": found, **shown}
    return TemplateResponse(request, "editor/version.html", context)


@network_view()
def diff(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    try:
        numbers = [int(request.GET.get(key, "")) for key in ("old", "new")]
    except ValueError:
        raise Http404 from None
    old, new = (actions.find(access, name, number) for number in numbers)
    page = page_of(request, actions.compare(old, new), MOST_LINES)
    context = {"name": name, "old": old, "new": new, "page": page}
    return TemplateResponse(request, "editor/diff.html", context)


@network_action()
def remove(request: HttpRequest, access: Access, name: str, number: int) -> HttpResponse:
    actions.remove(access, actions.find(access, name, number))
    messages.success(request, f"Version {number} of {name} is removed.")
    return redirect("catalog", access.network)


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def save(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    stored = get_object_or_404(access.network.bundles, pk=pk)
    bundle = stored.open()
    context: dict[str, Any] = {"entry": Sources.name(bundle.entry)}
    if request.method == "POST":
        try:
            return save_and_show(request, access, bundle, actions.secrets_of(stored))
        except Refused as refusal:
            context["error"] = refusal
        except Refusal as refusal:
            context["error"] = "The catalog takes no template with errors."
            context["findings"] = Sources(bundle).quote([d.as_json() for d in refusal.diagnostics])
    return TemplateResponse(request, "editor/save.html", context)


def save_and_show(
    request: HttpRequest, access: Access, bundle: Bundle, secrets: Mapping[str, Value]
) -> HttpResponse:
    name, note = (request.POST.get(key, "").strip() for key in ("name", "note"))
    saved = actions.save(access, name, note, bundle, secrets)
    messages.success(request, f"Saved as {saved} of {name}.")
    if unused := sorted(bundle.files.keys() - set(saved.index["files"])):
        names = ", ".join(unused[:10]) + (" and more" if unused[10:] else "")
        messages.warning(request, f"Left out, since the template does not name them: {names}.")
    return redirect(saved)
