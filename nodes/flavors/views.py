"""The admin site's pages that upload, discover and publish flavors."""

from typing import Any, cast
from uuid import UUID

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core import signing
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from nodes.drivers import DRIVERS, driver_class
from nodes.flavors import actions
from nodes.flavors.entries import Entry
from nodes.flavors.forms import ProviderForm, UploadForm
from nodes.models import Flavor, Provider
from project.errors import Refused
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Network

SALT = "flavors.preview"


def _access(request: HttpRequest, network: Network | None = None) -> Access:
    """Site-wide work is in no network, so any will do."""
    user = cast(User, request.user)
    if not user.is_superuser:
        raise PermissionDenied("This needs a site administrator.")
    return Access.of(user, (network or Network.objects.earliest("pk")).name)


def _page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    context |= admin.site.each_context(request) | {"title": title}
    return render(request, f"flavors/{template}.html", context)


def _follow(job: Job) -> HttpResponse:
    return redirect("admin:flavors_job", job.id)


def upload(request: HttpRequest) -> HttpResponse:
    _access(request)
    if "previewed" in request.POST:
        return _apply_previewed(request)
    form = UploadForm(request.POST or None, request.FILES or None)
    if not form.is_valid():
        return _page(request, "form", "Upload flavors", form=form, button="Preview")
    entries, provider = form.cleaned_data["file"], form.cleaned_data["provider"]
    done = actions.apply(
        _access(request, provider.network if provider else None), entries, provider, test=True
    )
    if isinstance(done, Job):
        return _follow(done)
    asked = [provider and str(provider.id), [each.model_dump() for each in entries]]
    previewed = signing.dumps(asked, salt=SALT, compress=True)
    return _results(request, "Preview", done, previewed=previewed)


def _apply_previewed(request: HttpRequest) -> HttpResponse:
    try:
        provider_id, dumped = signing.loads(request.POST["previewed"], salt=SALT)
    except signing.BadSignature:
        raise BadRequest("Upload the file again.") from None
    provider = get_object_or_404(Provider, id=provider_id) if provider_id else None
    entries = list(map(Entry.model_validate, dumped))
    done = actions.apply(
        _access(request, provider.network if provider else None), entries, provider, test=False
    )
    return _follow(done) if isinstance(done, Job) else _results(request, "Applied", done)


def _results(
    request: HttpRequest, title: str, results: actions.Outcomes, **more: Any
) -> HttpResponse:
    rows = sorted(
        results.values(), key=lambda each: (each["result"] is not False, not each["changes"])
    )
    pending = sum(each["result"] is None for each in rows)
    return _page(request, "results", title, results=rows, pending=pending, **more)


def discover(request: HttpRequest) -> HttpResponse:
    _access(request)
    drivers = [name for name in DRIVERS if driver_class(name).has_flavors]
    form = ProviderForm(request.POST or None, drivers)
    if form.is_valid():
        provider = form.cleaned_data["provider"]
        try:
            return _follow(actions.discover(_access(request, provider.network), provider))
        except Refused as refused:
            form.add_error(None, str(refused))
    return _page(request, "form", "Discover flavors", form=form, button="Discover")


def publish(request: HttpRequest, chosen: QuerySet[Flavor]) -> HttpResponse:
    """The second step of the list's action."""
    form = ProviderForm(request.POST if "provider" in request.POST else None, ["openstack"])
    if form.is_valid():
        provider = form.cleaned_data["provider"]
        access = _access(request, provider.network)
        try:
            return _follow(actions.publish(access, provider, list(chosen), test=True))
        except Refused as refused:
            form.add_error(None, str(refused))
    return _page(request, "form", "Publish flavors", form=form, button="Preview", chosen=chosen)


def job(request: HttpRequest, job_id: UUID) -> HttpResponse:
    found = get_object_or_404(Job, id=job_id, kind__in=actions.KINDS)
    access = _access(request, found.network)
    if request.method == "POST" and found.payload.get("test"):
        try:
            return _follow(actions.carry_out(access, found))
        except Refused as refused:
            messages.error(request, str(refused))
    response = _results(request, found.title, actions.outcomes(found), job=found)
    if found.is_active:
        response["Refresh"] = "1"
    return response
