"""An upload that is not deployed yet. Each change to it is stored as a new bundle."""

from functools import cached_property
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from project.documents import limits
from project.documents.diagnostics import Diagnostic
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_view
from stacks import checking, fetching
from stacks.forms.upload import uploaded_files
from stacks.language.bundle import Bundle, entry_candidates, environment_candidates
from stacks.language.program import load
from stacks.models import StoredBundle
from stacks.resources import SCHEMAS
from stacks.sources import Sources, quoted


class Draft:
    def __init__(self, bundle: Bundle) -> None:
        sizes = list(map(len, bundle.files.values()))
        if max(sizes) > limits.FILE_BYTES:
            raise Refused(limits.TOO_LARGE)
        if sum(sizes) > limits.BUNDLE_BYTES:
            raise Refused(limits.BUNDLE_TOO_LARGE)
        self.bundle = bundle
        self.program = load(bundle, SCHEMAS)

    @cached_property
    def findings(self) -> list[Diagnostic]:
        return checking.findings(self.program, {}, None)

    @property
    def is_faulty(self) -> bool:
        return any(each.blocks for each in self.findings)

    @property
    def can_go_on(self) -> bool:
        """The findings rest on the defaults, and other parameters may well avoid them."""
        return not any(each.blocks for each in self.program.diagnostics)

    def quoted_findings(self) -> list[dict[str, Any]]:
        return quoted(self.findings, self.program)

    def store_and_go_on(
        self, access: Access, stack_name: str, *, is_settled: bool, anyway: bool = False
    ) -> HttpResponse:
        is_ready = is_settled and (anyway or not (self.is_faulty or self.program.missing))
        stored = StoredBundle.store(access.network, self.bundle)
        url = reverse("draft-parameters" if is_ready else "draft", args=[access.network, stored.id])
        return redirect(f"{url}?{urlencode({'stack': stack_name})}" if stack_name else url)


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def files(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    draft = Draft(get_object_or_404(access.network.bundles, pk=pk).open())
    bundle, stack_name = draft.bundle, request.GET.get("stack", "")
    if request.method == "POST":
        changed = Draft(_changed(request, access, draft))
        is_settled = "fetch" not in request.POST
        return changed.store_and_go_on(access, stack_name, is_settled=is_settled)
    others = bundle.files if len(bundle.files) > 1 else {}  # One file leaves nothing to choose.
    context = {
        "pk": pk,
        "draft": draft,
        "stack_name": stack_name,
        "entries": list(dict.fromkeys([bundle.entry, *entry_candidates(others)])),
        "environments": list(
            dict.fromkeys([*bundle.environments, *environment_candidates(others)])
        ),
        "missing": [(name, _can_fetch(name)) for name in draft.program.missing],
        "findings": draft.quoted_findings(),
    }
    return TemplateResponse(request, "stacks/draft.html", context)


def _can_fetch(name: str) -> bool:
    return name.startswith(("http://", "https://"))


def _changed(request: HttpRequest, access: Access, draft: Draft) -> Bundle:
    added = uploaded_files(request)
    files = {**draft.bundle.files, **added}
    for number, name in enumerate(draft.program.missing):
        if uploads := request.FILES.getlist(f"missing-{number}"):
            files[name] = uploads[0].read()
        elif request.POST.get("fetch") == str(number) and _can_fetch(name):
            access.audit("url.fetch", Sources.name(name)[:255])
            try:
                files[name] = fetching.fetch(name)
            except Refused as refusal:  # The files that came with this request are still taken.
                messages.error(request, str(refusal))
    entry = request.POST.get("entry", draft.bundle.entry)
    environments = request.POST.getlist("environments")
    if not {entry, *environments} <= files.keys():
        raise Refused("Choose among the files that were uploaded.")
    return Bundle(entry, files, tuple(environments))
