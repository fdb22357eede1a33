"""The first step of a deploy: getting a template."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_view
from stacks import catalog
from stacks.editor import actions as own_catalog
from stacks.forms.upload import uploaded_files
from stacks.language.bundle import Bundle, entry_candidates, environment_candidates
from stacks.views.drafts import Draft
from stacks.views.finding import live_stack

PASTED = "template"


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def upload(request: HttpRequest, access: Access, name: str = "") -> HttpResponse:
    stack = live_stack(access, name) if name else None
    context: dict[str, Any] = {"stack": stack, "catalog": catalog.entries()}
    context["own_catalog"] = own_catalog.newest(access)
    if chosen := request.POST.get("version"):
        return Draft(_version(access, chosen)).store_and_go_on(access, name, is_settled=True)
    if request.method == "POST":
        text = context["text"] = request.POST.get("text", "")
        try:
            draft = Draft(_bundle(request, text))
        except Refused as refusal:
            context["error"] = refusal
        else:
            if not (text and draft.is_faulty and not draft.program.missing):
                return draft.store_and_go_on(access, name, is_settled=_is_clear(draft.bundle))
            context["findings"] = draft.quoted_findings()  # Pasted text is mended where it is.
            context["can_go_on"] = draft.can_go_on
            if draft.can_go_on and "anyway" in request.POST:
                return draft.store_and_go_on(access, name, is_settled=True, anyway=True)
    return TemplateResponse(request, "stacks/upload.html", context)


def _version(access: Access, chosen: str) -> Bundle:
    name, _, number = chosen.partition("@")
    try:
        return own_catalog.find(access, name, int(number)).open()
    except (Http404, ValueError):
        raise Refused("The catalog has no such version.") from None


def _bundle(request: HttpRequest, text: str) -> Bundle:
    if slug := request.POST.get("catalog"):
        if slug not in {entry.slug for entry in catalog.entries()}:
            raise Refused("The catalog has no such template.")
        return catalog.bundle(slug)
    if text.strip():
        return Bundle(PASTED, {PASTED: text.replace("\r\n", "\n").encode()})
    if not (files := uploaded_files(request)):
        raise Refused("Choose a file, or paste a template.")
    environments = environment_candidates(files)
    # With no template among them, the findings say what is wrong with the likeliest file.
    entry = (entry_candidates(files) or sorted(files, key=environments.__contains__))[0]
    is_obvious = len(environments) == 1 and entry not in environments
    return Bundle(entry, files, tuple(environments) if is_obvious else ())


def _is_clear(bundle: Bundle) -> bool:
    files = bundle.files
    return len(files) == 1 or (
        len(entry_candidates(files)) == 1 and not environment_candidates(files)
    )
