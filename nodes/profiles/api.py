"""The routes that `docs/profiles.md` describes."""

from operator import itemgetter
from typing import Any, cast

from django.http import Http404, HttpRequest
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from nodes.control.reports import NamedNode
from nodes.profiles import actions, importing, launching, reports
from project.api import Done, access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.jobs.reports import (
    DiagnosticReport,
    Started,
    started,
)

router = Router(tags=["Profiles"])
ALL = "networks/{network}/profiles"
ONE = f"{ALL}/{{profile}}"


class Whole(Body):
    extends: str = ""
    options: dict[str, Any] = {}
    version: int | None = Field(None, description="The one you saw, to refuse a stale edit.")


class File(Body):
    text: str
    preview: bool = False


class Launch(Body):
    count: int = 1
    prefix: str = ""
    overrides: dict[str, Any] = {}
    provision: bool = True


class ImportedProfiles(TypedDict):
    changes: list[str]
    diagnostics: list[DiagnosticReport]


class Launched(Started):
    nodes: list[NamedNode]


@router.get(ALL)
def list_profiles(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[reports.ProfileSummary]:
    """List the profiles."""
    return paging.among(reports.profiles(access_to(request, network).network), itemgetter("name"))


@router.post(ALL)
def import_profiles(request: HttpRequest, network: str, body: File) -> ImportedProfiles:
    """Import a file of profiles, or preview that."""
    act = importing.preview if body.preview else importing.apply
    outcome = act(access_to(request, network), "profiles", body.text.encode())
    return cast(ImportedProfiles, reports.imported(outcome))


@router.get(ONE)
def show_profile(request: HttpRequest, network: str, profile: str) -> reports.ProfileDetail:
    """Show a profile."""
    access = access_to(request, network)
    if profile not in access.network.profiles.values_list("name", flat=True):
        raise Http404(f'There is no profile "{profile}".')
    return reports.profile(access.network, profile)


@router.put(ONE)
def set_profile(
    request: HttpRequest, network: str, profile: str, body: Whole
) -> reports.ProfileDetail:
    """Make or replace a profile."""
    access = access_to(request, network)
    actions.save(access, profile, body.extends, body.options, body.version)
    return reports.profile(access.network, profile)


@router.delete(ONE)
def remove_profile(request: HttpRequest, network: str, profile: str) -> Done:
    """Remove a profile."""
    actions.remove(access_to(request, network), profile)
    return {}


@router.post(f"{ONE}/launches")
def launch(request: HttpRequest, network: str, profile: str, body: Launch) -> Launched:
    """Launch nodes from a profile."""
    job = launching.launch(access_to(request, network), profile, **body.model_dump())
    return {**started(job), "nodes": reports.launched(job)}
