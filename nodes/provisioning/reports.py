"""What pages, the API and commands tell of the setup and of a node's stages."""

from typing import Any

from typing_extensions import TypedDict

from nodes.groups.layers import groups_of
from nodes.models import Node
from nodes.provisioning import setup
from nodes.provisioning.models import BootstrapScript, RunList, Source, Stage, StageRun
from project.jobs.models import Status
from project.networks.access import Access


class UploadedSource(TypedDict):
    upload: str
    contents: Any


class GitSource(TypedDict):
    git: str
    revision: str
    host_key: str
    allow_host: bool
    has_secret: bool


class SetupReport(TypedDict):
    bootstrap: str | None
    sources: dict[str, UploadedSource | GitSource]
    run_lists: dict[str, list[str]]


class StageReport(TypedDict):
    stage: str
    status: str
    at: str | None
    job: str | None
    error: str
    steps: list[dict[str, Any]]
    versions: Any


def of_source(source: Source) -> UploadedSource | GitSource:
    if not source.url:
        return {"upload": source.digest[:12], "contents": source.contents}
    return {
        "git": source.url,
        "revision": source.revision,
        "host_key": source.host_key,
        "allow_host": source.allow_host,
        "has_secret": bool(source.secret),
    }


def of_setup(access: Access) -> SetupReport:
    """A script may hold secrets, so a viewer is not shown it."""
    network = access.network
    return {
        "bootstrap": BootstrapScript.of(network) if access.can_operate else None,
        "sources": {each.name: of_source(each) for each in network.sources.defer("archive")},
        "run_lists": setup.run_lists(network),
    }


def files_to_run(node: Node) -> list[str]:
    """In the order of its groups. A file that several list runs once, at its first place."""
    groups = groups_of([node])[node.id]
    lists = dict(RunList.objects.filter(group__in=groups).values_list("group", "files"))
    return list(dict.fromkeys(path for group in groups for path in lists.get(group.id, ())))


def changed_since(seed: StageRun) -> list[str]:
    """The sources that were set anew after it."""
    sources = Source.objects.filter(network=seed.node.network_id, changed_at__gt=seed.at)
    return [str(each) for each in sources.only("name")] if seed.succeeded else []


def of_stages(node: Node) -> list[StageReport]:
    found = node.stages.select_related("job").defer("files", "secrets", "job__result")
    records = {each.stage: each for each in found}
    return [_of_stage(records.get(stage) or StageRun(stage=stage, status="")) for stage in Stage]


def _of_stage(record: StageRun) -> StageReport:
    status, job = record.status, record.job
    if status == Status.RUNNING and not (job and job.is_active):
        status = Status.FAILED
    return {
        "stage": str(record.stage),
        "status": str(status) or "not run",
        "at": record.at.isoformat() if status else None,
        "job": str(job.id) if job else None,
        "error": record.error,
        "steps": [{"name": name, "done": name in record.passed} for name in record.steps],
        "versions": record.versions,
    }
