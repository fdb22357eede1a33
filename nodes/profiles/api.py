"""The routes that `docs/profiles.md` describes."""

from typing import Any

from django.http import Http404, HttpRequest
from ninja import Router

from nodes.groups.marks import Tree
from nodes.profiles import actions, importing, launching, reports
from nodes.provisioning.api import Body
from project.api import access_to
from project.jobs.reports import job_report

router = Router()
ALL = "networks/{network}/profiles"
ONE = f"{ALL}/{{profile}}"


class Whole(Body):
    extends: str = ""
    options: dict[str, Any] = {}
    version: int | None = None


class File(Body):
    text: str
    preview: bool = False


class Launch(Body):
    count: int = 1
    prefix: str = ""
    overrides: dict[str, Any] = {}
    provision: bool = True


@router.get(ALL)
def list_profiles(request: HttpRequest, network: str) -> list[Tree]:
    return reports.profiles(access_to(request, network).network)


@router.post(ALL)
def import_profiles(request: HttpRequest, network: str, body: File) -> Tree:
    act = importing.preview if body.preview else importing.apply
    data = body.text.encode(errors="replace")
    return reports.imported(act(access_to(request, network), "profiles", data))


@router.get(ONE)
def show_profile(request: HttpRequest, network: str, profile: str) -> Tree:
    access = access_to(request, network)
    if profile not in access.network.profiles.values_list("name", flat=True):
        raise Http404(f'There is no profile "{profile}".')
    return reports.profile(access.network, profile)


@router.put(ONE)
def set_profile(request: HttpRequest, network: str, profile: str, body: Whole) -> Tree:
    access = access_to(request, network)
    actions.save(access, profile, body.extends, body.options, body.version)
    return reports.profile(access.network, profile)


@router.delete(ONE)
def remove_profile(request: HttpRequest, network: str, profile: str) -> Tree:
    actions.remove(access_to(request, network), profile)
    return {"removed": profile}


@router.post(f"{ONE}/launches")
def launch(request: HttpRequest, network: str, profile: str, body: Launch) -> Tree:
    job = launching.launch(access_to(request, network), profile, **body.model_dump())
    return {"job": job_report(job), "nodes": reports.launched(job)}
