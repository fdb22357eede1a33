"""The routes of a network's catalog. `docs/editor.md` describes it."""

from django.http import HttpRequest
from ninja import Query, Router
from typing_extensions import TypedDict

from project.api import access_to
from project.api.paging import Page, Paging
from project.errors import Refused
from project.networks.models import Role
from stacks.api import find_stack
from stacks.api_bodies import NewVersion
from stacks.editor import actions
from stacks.editor.models import Version
from stacks.sources import Sources

TEMPLATE = "networks/{network}/catalog/{template}"
VERSION = TEMPLATE + "/versions/{int:version}"

router = Router(tags=["Catalog"])


class VersionReport(TypedDict):
    name: str
    version: int
    note: str
    actor: str
    created_at: str


class VersionFiles(VersionReport):
    entry: str
    files: dict[str, str]


class Diff(TypedDict):
    lines: list[str]


def _version_report(version: Version) -> VersionReport:
    return {
        "name": version.template.name,
        "version": version.number,
        "note": version.note,
        "actor": version.actor,
        "created_at": version.created_at.isoformat(),
    }


@router.get("networks/{network}/catalog")
def list_templates(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[VersionReport]:
    """List the newest version of each template."""
    return paging.of(actions.newest(access_to(request, network)), _version_report)


@router.get(f"{TEMPLATE}/versions")
def list_versions(
    request: HttpRequest, network: str, template: str, paging: Query[Paging]
) -> Page[VersionReport]:
    """List a template's versions."""
    return paging.of(actions.versions(access_to(request, network), template), _version_report)


@router.post(f"{TEMPLATE}/versions")
def save_version(
    request: HttpRequest, network: str, template: str, body: NewVersion
) -> VersionReport:
    """Save a version.

    From files, as in a deploy, or from the current revision of a `stack`.
    """
    access = access_to(request, network)
    access.require(Role.OPERATOR)
    if body.stack is None:
        bundle, secrets = body.bundle(), {}
    elif revision := find_stack(request, network, body.stack)[1].revision:
        bundle, secrets = revision.bundle.open(), actions.secrets_of(revision.bundle)
    else:
        raise Refused(f"The stack {body.stack} has no revision yet.")
    return _version_report(actions.save(access, template, body.note, bundle, secrets))


@router.get(VERSION)
def show_version(
    request: HttpRequest, network: str, template: str, version: int, reveal: bool = False
) -> VersionFiles:
    """Get a version's files, with secrets masked.

    `reveal` gives the files as they were written. It needs an operator, and is audited.
    """
    access = access_to(request, network)
    found = actions.find(access, template, version)
    sources = Sources(bundle := found.open(), found.secrets)
    files = actions.reveal(access, sources, template, str(found)) if reveal else sources.texts()
    return {**_version_report(found), "entry": sources.name(bundle.entry), "files": files}


@router.get(VERSION + "/diff/{int:other_version}")
def compare_versions(
    request: HttpRequest, network: str, template: str, version: int, other_version: int
) -> Diff:
    """Compare two versions."""
    access = access_to(request, network)
    old, new = (actions.find(access, template, each) for each in (version, other_version))
    return {"lines": actions.compare(old, new)}


@router.delete(VERSION)
def remove_version(
    request: HttpRequest, network: str, template: str, version: int
) -> VersionReport:
    """Remove a version."""
    access = access_to(request, network)
    actions.remove(access, found := actions.find(access, template, version))
    return _version_report(found)
