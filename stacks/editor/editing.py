"""The editor's page, for a draft, a revision or a version in the catalog."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from project.documents.diagnostics import Refusal
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_view
from stacks.editor import actions
from stacks.editor.files import Edit
from stacks.editor.views import save_and_show
from stacks.language.bundle import Bundle, environment_candidates
from stacks.language.values import Value
from stacks.views.drafts import Draft

MOST_FINDINGS = 100


@dataclass(frozen=True)
class Opened:
    name: str
    part: str
    bundle: Bundle
    secrets: Mapping[str, Value]
    is_in_catalog: bool = False


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def of_bundle(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    stored = get_object_or_404(access.network.bundles, pk=pk)
    revision = stored.revisions.select_related("stack").first()
    name, part = (revision.stack.name, str(revision)) if revision else ("draft", str(pk))
    return _editor(request, access, Opened(name, part, stored.open(), actions.secrets_of(stored)))


@network_view(get=Role.OPERATOR, post=Role.OPERATOR)
def of_version(request: HttpRequest, access: Access, name: str, number: int) -> HttpResponse:
    version = actions.find(access, name, number)
    opened = Opened(name, str(version), version.open(), version.secrets, is_in_catalog=True)
    return _editor(request, access, opened)


def _editor(request: HttpRequest, access: Access, opened: Opened) -> HttpResponse:
    edit, pressed = Edit(opened.bundle, request.POST), request.POST.get("do")
    if pressed == "check":
        return JsonResponse(_checked(edit))
    context: dict[str, Any] = {"opened": opened, "edit": edit}
    context["name"] = opened.name if opened.is_in_catalog else ""
    try:
        if pressed == "add":
            context["added"] = edit.add(request.POST.get("path", ""))
        elif pressed == "catalog":
            return save_and_show(request, access, _draft(edit).bundle, opened.secrets)
        elif pressed in ("save", "anyway"):
            return _go_on(request, access, edit, anyway=pressed == "anyway")
    except Refused as refusal:  # The page comes back with all that was typed.
        context["error"] = refusal
    except Refusal:
        context["error"] = "Nothing was saved. Mend the errors among the findings first."
    access.audit("template.reveal", opened.name, opened.part)
    return TemplateResponse(request, "editor/editor.html", context | _checked(edit))


def _new_environments(edit: Edit) -> list[str]:
    return environment_candidates(
        {file.name: file.content for file in edit.files if file.is_new and not file.is_removed}
    )


def _draft(edit: Edit) -> Draft:
    """An environment file that was added applies, after those that did before."""
    bundle = edit.bundle
    environments = (*bundle.environments, *_new_environments(edit))
    return Draft(Bundle(bundle.entry, bundle.files, environments))


def _go_on(request: HttpRequest, access: Access, edit: Edit, *, anyway: bool) -> HttpResponse:
    draft = _draft(edit)
    anyway = anyway and draft.can_go_on
    if draft.is_faulty and not (anyway or draft.program.missing):
        raise Refusal(*draft.findings)
    stack_name = request.GET.get("stack", "")
    return draft.store_and_go_on(access, stack_name, is_settled=True, anyway=anyway)


def _checked(edit: Edit) -> dict[str, Any]:
    try:
        draft = _draft(edit)
    except Refused as refusal:
        return {"findings": [], "summary": str(refusal), "can_insist": False}
    numbers = {file.name: file.number for file in edit.files}
    findings = [
        quoted | {"number": numbers.get(each.position.file)}
        for each, quoted in zip(draft.findings, draft.quoted_findings(), strict=True)
    ]
    findings.sort(key=lambda each: each["severity"] == "warning")
    return {
        "findings": findings[:MOST_FINDINGS],
        "summary": _summary(len(findings)),
        "can_insist": draft.is_faulty and draft.can_go_on,
    }


def _summary(count: int) -> str:
    if count > MOST_FINDINGS:
        return f"The first {MOST_FINDINGS} of {count:,} findings"
    return {0: "No findings", 1: "1 finding"}.get(count, f"{count} findings")
