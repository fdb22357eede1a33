"""The routes that `docs/provisioning.md` describes."""

from django.http import HttpRequest
from ninja import Router
from pydantic import Base64Bytes, ConfigDict
from typing_extensions import TypedDict

from nodes.batches.api import Batch, start
from nodes.groups.references import resolve_one
from nodes.profiles.resolving import recipe_for
from nodes.provisioning import actions, reports, setup
from nodes.provisioning.errands import Provision
from nodes.provisioning.making import Recipe
from nodes.provisioning.models import Stage
from nodes.provisioning.remotes import Remote
from project.api import access_to
from project.api.reading import Body
from project.jobs.reports import Started, job_report
from project.networks.models import Role

router = Router(tags=["Provisioning"])
SETUP = "networks/{network}/provisioning"


class NewNode(Recipe):
    model_config = ConfigDict(extra="forbid")

    profile: str | None = None
    provider: str | None = None
    provision: bool = True


class Provisioning(Batch):
    stages: list[Stage] = []
    dry_run: bool = False
    from_start: bool = False


class Script(Body):
    text: str


class RunList(Body):
    files: list[str]


class SourceFiles(Body):
    files: dict[str, str] = {}
    files_base64: dict[str, Base64Bytes] = {}


class AddedNode(Started):
    node: str


class Stages(TypedDict):
    stages: list[reports.StageReport]


@router.post(f"{SETUP}/nodes")
def add_node(request: HttpRequest, network: str, body: NewNode) -> AddedNode:
    """Make a node, and provision it."""
    access = access_to(request, network)
    access.require(Role.OPERATOR)
    given = body.model_dump(
        exclude={"name", "profile", "provision"}, exclude_unset=True, exclude_none=True
    )
    provider, recipe = recipe_for(access.network, body.profile, body.name, given)
    job = actions.add_node(access, provider, recipe, provision=body.provision)
    return {"job": job_report(job), "node": job.payload["node"]}


@router.get(f"{SETUP}/nodes/{{reference}}")
def stages(request: HttpRequest, network: str, reference: str) -> Stages:
    """Show a node's stages."""
    node = resolve_one(access_to(request, network).network, reference)
    return {"stages": reports.of_stages(node)}


@router.post(f"{SETUP}/runs")
def provision(request: HttpRequest, network: str, body: Provisioning) -> Started:
    """Provision nodes."""
    errand = Provision(**body.model_dump(include=set(Provision.model_fields)))
    return start(request, network, body, errand)


@router.get(SETUP)
def show_setup(request: HttpRequest, network: str) -> reports.SetupReport:
    """Show the bootstrap script, sources and run lists."""
    return reports.of_setup(access_to(request, network))


@router.put(f"{SETUP}/bootstrap")
def set_script(request: HttpRequest, network: str, body: Script) -> reports.SetupReport:
    """Set the bootstrap script."""
    setup.set_script(access := access_to(request, network), body.text)
    return reports.of_setup(access)


@router.put(f"{SETUP}/sources/{{source_name}}/git")
def set_repository(
    request: HttpRequest, network: str, source_name: str, body: Remote
) -> reports.UploadedSource | reports.GitSource:
    """Set a source to a Git repository."""
    return reports.of_source(setup.set_repository(access_to(request, network), source_name, body))


@router.put(f"{SETUP}/sources/{{source_name}}/files")
def upload(
    request: HttpRequest, network: str, source_name: str, body: SourceFiles
) -> reports.UploadedSource | reports.GitSource:
    """Set a source to these files.

    They go by path. A lone archive is opened.
    """
    texts = {name: text.encode() for name, text in body.files.items()}
    stored = setup.upload(access_to(request, network), source_name, texts | body.files_base64)
    return reports.of_source(stored)


@router.delete(f"{SETUP}/sources/{{source_name}}")
def remove_source(request: HttpRequest, network: str, source_name: str) -> reports.SetupReport:
    """Remove a source."""
    setup.remove_source(access := access_to(request, network), source_name)
    return reports.of_setup(access)


@router.put(f"{SETUP}/run-lists/{{group}}")
def set_run_list(
    request: HttpRequest, network: str, group: str, body: RunList
) -> reports.SetupReport:
    """Set a group's run list."""
    setup.set_run_list(access := access_to(request, network), group, body.files)
    return reports.of_setup(access)
