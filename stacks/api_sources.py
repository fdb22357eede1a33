"""The routes that read what a stack or a plan is made from: files, translation and graph."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from typing_extensions import TypedDict

from project.api import access_to
from project.errors import Refused
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role
from stacks import history, translations
from stacks.api import STACK
from stacks.api_jobs import find_job
from stacks.api_progress import JOB
from stacks.editor import actions as editor
from stacks.editor.api import Diff
from stacks.engine.request import Request
from stacks.graph import drawing
from stacks.history import Side
from stacks.language.values import masked
from stacks.models import Revision, Stack
from stacks.sources import Sources
from stacks.views.finding import any_stack
from stacks.views.plans import find_plan

router = Router(tags=["Stacks"])


class StackTemplate(TypedDict):
    revision: int
    entry: str
    files: dict[str, str]
    parameters: dict[str, Any]


class Hot(TypedDict):
    template: str


class Vertex(TypedDict):
    """In a plan's graph, `status` is what will be done to it."""

    resource: str
    type: str
    needs: list[str]
    status: str
    reason: str


class Graph(TypedDict):
    resources: list[Vertex]


def _revision(stack: Stack, number: int | None) -> Revision:
    if number is not None:
        return get_object_or_404(stack.revisions, number=number)
    if stack.revision is None:
        raise Http404(f"The stack {stack} has no revision yet.")
    return stack.revision


def _plan(request: HttpRequest, job_id: UUID) -> tuple[Access, Job, Request]:
    access = access_to(request, find_job(request, job_id).network.name)
    access.require(Role.OPERATOR)
    return access, *find_plan(access, job_id)


def _graph(boxes: list[drawing.Box]) -> Graph:
    paths = {box.path for box in boxes}
    return {
        "resources": [
            {
                "resource": box.path,
                "type": box.type,
                "needs": [need for need in box.needs if need in paths],
                "status": box.word,
                "reason": box.reason,
            }
            for box in sorted(boxes)
        ]
    }


@router.get(f"{STACK}/template")
def show_stack_template(
    request: HttpRequest, network: str, name: str, revision: int | None = None, reveal: bool = False
) -> StackTemplate:
    """Get a stack's template.

    The files and parameters of the last revision, or of the one named, with secrets masked.
    `reveal` gives the files as they were written. It needs an operator, and is audited.
    """
    access = access_to(request, network)
    found = _revision(any_stack(access, name), revision)
    sources = Sources(bundle := found.bundle.open(), found.given, found.parameters)
    return {
        "revision": found.number,
        "entry": sources.name(bundle.entry),
        "files": editor.reveal(access, sources, name, str(found)) if reveal else sources.texts(),
        "parameters": masked(found.marked_parameters),
    }


@router.get(f"{STACK}/translation")
def show_stack_translation(request: HttpRequest, network: str, name: str) -> Hot:
    """Get the HOT that a TOSCA stack was deployed as."""
    stack = any_stack(access_to(request, network), name)
    return {"template": translations.of_revision(_revision(stack, None))}


@router.get(STACK + "/revisions/{int:number}/diff/{int:other_number}")
def compare_revisions(
    request: HttpRequest, network: str, name: str, number: int, other_number: int
) -> Diff:
    """Compare two revisions.

    A unified diff of the files, then of the parameters, with secrets masked.
    """
    stack = any_stack(access_to(request, network), name)
    return {"lines": history.compare(_revision(stack, number), _revision(stack, other_number))}


@router.get(f"{STACK}/graph")
def show_stack_graph(request: HttpRequest, network: str, name: str) -> Graph:
    """Get a stack's graph.

    Each resource with those that it needs. One that is not begun yet is PENDING.
    """
    return _graph(drawing.of_stack(any_stack(access_to(request, network), name)))


@router.get(f"{JOB}/graph")
def show_plan_graph(request: HttpRequest, job_id: UUID) -> Graph:
    """Get a plan's graph.

    For operators. The stack as a plan would leave it, and what the plan takes away.
    """
    _, job, _ = _plan(request, job_id)
    if "graph" not in job.result:
        raise Refused("This plan has no graph, since it has not ended or has failed.")
    return _graph(drawing.of_plan(job.result))


@router.get(f"{JOB}/translation")
def show_plan_translation(request: HttpRequest, job_id: UUID) -> Hot:
    """Get the HOT that a TOSCA plan would deploy.

    For operators.
    """
    access, _, asked = _plan(request, job_id)
    return {"template": translations.of_request(access, asked)}


@router.get(f"{JOB}/diff")
def compare_plan(request: HttpRequest, job_id: UUID) -> Diff:
    """Compare a plan's files with its stack's.

    For operators. A unified diff from the stack's last revision, with secrets masked.
    """
    access, _, asked = _plan(request, job_id)
    stack = access.network.stacks.filter(id=asked.stack_id).first()
    if not (stack and stack.revision and asked.bundle_id):
        raise Refused("Only a plan to update a stack has a diff.")
    bundle = get_object_or_404(access.network.bundles, id=asked.bundle_id).open()
    new = Side("new", bundle, [asked.parameters])
    return {"lines": history.compare_files(Side.of(stack.revision), new)}
