"""The page that says what will change. Every change to a stack passes through it."""

from collections import Counter, defaultdict
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from nodes.forms import AliasForm
from nodes.models import Provider
from nodes.names import Names
from project.errors import Refused
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view
from project.views.live import live_page
from project.views.paging import page_of
from stacks import actions
from stacks.engine.request import Request
from stacks.sources import Sources

GRAVEST_FIRST = ("delete", "replace", "may_replace", "retain", "update", "create")


def show_plan(access: Access, asked: Request) -> HttpResponse:
    return redirect("plan", access.network.name, actions.plan(access, asked).id)


def find_plan(access: Access, pk: UUID) -> tuple[Job, Request]:
    job = get_object_or_404(access.network.jobs, pk=pk, kind="plan")
    return job, Request.model_validate(job.payload)


def _provider(access: Access, asked: Request) -> Provider:
    return get_object_or_404(access.network.providers, id=asked.provider_id)


@network_view(get=Role.OPERATOR)
def plan(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job, asked = find_plan(access, pk)

    def context() -> dict[str, Any]:
        stack = access.network.stacks.live().filter(id=asked.stack_id).first()
        provider = _provider(access, asked)
        basics = {"job": job, "asked": asked, "stack": stack, "provider": provider}
        if "plan" not in job.result:
            return basics
        made = job.result["plan"]
        changes = sorted(made["changes"], key=_harmlessness)
        return basics | {
            "plan": made,
            "is_new": stack is None,
            "is_stale": stack and asked.action != "delete" and stack.version != asked.version,
            "is_tosca": job.result["dialect"] == "tosca",
            "has_graph": bool(job.result.get("graph")),
            "blocked": job.result["blocked"],
            "page": page_of(request, changes),
            "totals": Counter(change["action"] for change in changes).items(),
            "findings": _findings(access, asked, made["diagnostics"]),
            "unknown": _unknown(provider, made["unknown_names"]),
            "substitutions": _grouped(made["substitutions"], "what", "asked", "used"),
            "notes": _grouped(made["notes"], "note"),
        }

    busy = job.is_active
    return live_page(request, "stacks/plan.html", context, state=pk, busy=busy, final=not busy)


def _harmlessness(change: dict[str, Any]) -> tuple[bool, int]:
    """What destroys comes first, so that neither scrolling nor paging hides it."""
    return not change["data_loss"], GRAVEST_FIRST.index(change["action"])


def _findings(access: Access, asked: Request, diagnostics: list[Any]) -> list[dict[str, Any]]:
    bundles = access.network.bundles
    stored = diagnostics and asked.bundle_id and bundles.filter(id=asked.bundle_id).first()
    return Sources(stored.open(), asked.parameters).quote(diagnostics) if stored else diagnostics


def _grouped(rows: list[dict[str, Any]], *keys: str) -> list[dict[str, Any]]:
    """A group of a hundred servers has one thing to say, not a hundred."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row["resource"])
    return [
        dict(zip(keys, values, strict=True), resource=paths[0], others=len(paths) - 1)
        for values, paths in groups.items()
    ]


def _unknown(provider: Provider, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    names = Names.of(provider)
    groups = _grouped(rows, "what", "asked")
    return [group | {"choices": names.choices(group["what"])} for group in groups]


@network_action()
def again(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    """The same request on the stack as it is now, after saving any "use this instead"."""
    _, asked = find_plan(access, pk)
    columns = {name: request.POST.getlist(name) for name in AliasForm.base_fields}
    for row in zip(*columns.values(), strict=False):
        form = AliasForm(dict(zip(columns, row, strict=True)))
        if not form.is_valid():
            raise Refused("Choose what each name is to mean.")
        form.save(access, _provider(access, asked))
    if stack := access.network.stacks.live().filter(id=asked.stack_id).first():
        asked.version = stack.version
    return show_plan(access, asked)


@network_action()
def deploy(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job, asked = find_plan(access, pk)
    confirmed = request.POST.get("confirm", "").strip() == asked.name
    if job.result.get("plan", {}).get("data_loss") and not confirmed:
        raise Refused(f'This destroys data. Type the stack\'s name, "{asked.name}", to go ahead.')
    rollback = "rollback" in request.POST
    actions.deploy_plan(access, job, allow_data_loss=confirmed, rollback_on_failure=rollback)
    return redirect("stack", access.network.name, asked.name)
