"""Upload or paste, preview, apply."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from nodes.states import actions, reports, runs
from nodes.states.forms import FileForm
from project.documents.diagnostics import Refusal
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role
from project.views.guard import network_action, network_view
from project.views.live import live_page
from project.views.paging import page_of

TONES = {"will change": "warn", "failed": "bad", "changed": "good", "unchanged": "idle"}


@network_view(post=Role.OPERATOR)
def states(request: HttpRequest, access: Access) -> HttpResponse:
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    findings = []
    if form.is_valid():
        try:
            job = runs.run_file(access, *form.name_and_content(), test=True)
        except Refusal as refusal:
            findings = [each.as_json() for each in refusal.diagnostics]
        else:
            return redirect(job)
    page = page_of(request, runs.of_network(access).defer("result"), 25)
    return live_page(
        request,
        "states/list.html",
        lambda: {"form": form, "findings": findings, "page": page},
        state=[(each.id, each.status) for each in page],
        busy=any(each.is_active for each in page),
    )


@network_view()
def run(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    job = get_object_or_404(runs.of_network(access), pk=pk)
    ended = job.states.exclude(outcome=None).count()
    return live_page(
        request,
        "states/run.html",
        lambda: _run_context(job),
        state=(job.status, job.steps_done, job.cancel_requested, ended),
        busy=job.is_active,
        final=not job.is_active,
    )


def _run_context(job: Job) -> dict[str, Any]:
    outcomes = actions.outcomes(job)
    losses = runs.doomed(job, outcomes)
    rows = [
        {"key": key, "verdict": (word := reports.verdict(each)), "tone": TONES[word], **each}
        | {"pairs": each["changes"].items()}
        for key, each in runs.shown(outcomes, job).items()
    ]
    return {
        "job": job,
        "rows": rows,
        "tally": reports.tally(outcomes.values()),
        "unended": len(actions.states_of(job)) - len(rows),
        "has_failure": any(each["result"] is False for each in outcomes.values()),
        "is_preview": actions.is_test(job),
        "can_apply": bool(rows) and runs.is_whole_preview(job, outcomes),
        "losses": losses,
        "words": runs.words_to_type(losses),
    }


@network_action()
def apply(request: HttpRequest, access: Access, pk: UUID) -> HttpResponse:
    preview = get_object_or_404(runs.of_network(access), pk=pk)
    return redirect(runs.apply(access, preview, request.POST.get("confirm", "")))
