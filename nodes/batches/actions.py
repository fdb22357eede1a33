"""Starts batches. Pages, the API and commands all call these."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import shorten

from django.db import transaction
from django.db.models import Q, QuerySet
from pydantic import ValidationError

from nodes.batches.errand import Errand, errand_class
from nodes.batches.models import FAILURES, HELD_BACK, KIND, Result, Status
from nodes.batches.pace import IN_PARALLEL, Pace
from nodes.groups.references import resolve
from nodes.machines.actions import require_admin_of_each
from nodes.models import Node
from project.errors import Refused
from project.jobs import control
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role


@contextmanager
def refusing_bad_values() -> Iterator[None]:
    """Around the making of an errand or a pace from what a person typed."""
    try:
        yield
    except ValidationError as error:
        words = (
            str(each["ctx"]["error"])
            if each["type"] == "value_error"
            else f"{'.'.join(map(str, each['loc']))}: {each['msg']}."
            for each in error.errors()
        )
        raise Refused(" ".join(words)) from None


def submit(
    access: Access, errand: Errand, references: Sequence[str], pace: Pace = IN_PARALLEL
) -> Job:
    access.require(errand.role)
    # Assets are costly to decrypt, and only what a provider does depends on them.
    nodes = resolve(access.network, references, assets=not errand.needs_ssh)
    return submit_on(access, errand, nodes, pace)


def submit_on(
    access: Access, errand: Errand, nodes: Sequence[Node], pace: Pace = IN_PARALLEL
) -> Job:
    """For nodes that are at hand, with `asset` and `provider` loaded."""
    _require_role(access, errand, nodes)
    if not nodes:
        raise Refused("Name at least one node.")
    for node in nodes:
        errand.check(node)
    names = [node.name for node in nodes]
    where = ", ".join(names) if len(names) <= 3 else f"{len(names):,} nodes"
    title = f"{errand.title}: {where}"[:300]
    payload = {
        "kind": errand.kind,
        "errand": errand.model_dump(mode="json"),
        "pace": pace.model_dump(include=set(Pace.model_fields)),
        "nodes": {str(node.id): node.name for node in nodes},
        "providers": sorted({str(node.provider_id) for node in nodes}),
    }
    with transaction.atomic():
        job = control.submit(access.network, KIND, title, payload, actor=access.actor)
        access.audit(f"node.{errand.kind}", title, shorten(", ".join(names), 2000))
    return job


def _require_role(access: Access, errand: Errand, nodes: Sequence[Node]) -> None:
    """An admin's errand on an existing machine takes an admin who could have added that one."""
    access.require(errand.role)
    if errand.role == Role.ADMIN:
        require_admin_of_each(access, nodes)


def errand_of(job: Job) -> Errand:
    return errand_class(job.payload["kind"]).model_validate(job.payload["errand"])


def to_repeat(job: Job, *, undone: bool) -> QuerySet[Result]:
    """Those that failed, and if asked those that a cancel or the failure limit left `undone`."""
    left = Q(status=Status.CANCELLED) | Q(reason=HELD_BACK) if undone else Q()
    return job.results.filter(Q(status__in=FAILURES) | left)


def again(access: Access, job: Job, *, undone: bool = False) -> Job:
    access.require(Role.OPERATOR)
    if job.kind != KIND:
        raise Refused(f'"{job.title}" is more than a batch, so it cannot be run again from here.')
    if job.is_active:
        raise Refused(f'"{job.title}" has not ended yet.')
    if job.pruned:
        raise Refused(f'"{job.title}" has been pruned, so it cannot be run again. Start it anew.')
    ids = list(to_repeat(job, undone=undone).values_list("node_id", flat=True))
    present = access.network.nodes.select_related("asset", "provider").in_bulk(ids)
    if not present:
        raise Refused("Those nodes no longer exist." if ids else "It failed on no node.")
    nodes = [present[each] for each in ids if each in present]
    return submit_on(access, errand_of(job), nodes, Pace.model_validate(job.payload["pace"]))
