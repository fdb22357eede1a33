"""What has gone wrong in a network, the gravest kind first."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, Final, NamedTuple

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from nodes.groups.search import UNREACHABLE
from nodes.models import Asset, BootLog, Node
from project.jobs.models import Job, Status
from project.networks.models import Network
from stacks.models import Stack

MOST_SHOWN: Final = 5
FAILED_JOBS_FOR: Final = timedelta(days=1)


class Row(NamedTuple):
    name: str
    url: str
    status: str
    reason: str = ""
    at: datetime | None = None


class Concern(NamedTuple):
    slug: str
    title: str
    tone: str
    total: int
    rows: list[Row]


class Kind(NamedTuple):
    title: str
    tone: str
    find: Callable[[Network], QuerySet[Any]]
    describe: Callable[[Any], Row]


def _failed_stacks(network: Network) -> QuerySet[Stack]:
    """One that was rolled back works, but is not what somebody asked for."""
    failed = Q(status__endswith="_FAILED") | Q(status__endswith="ROLLBACK_COMPLETE")
    return network.stacks.filter(failed).defer("outputs", "drift").order_by("-updated_at", "id")


def _failed_stack(stack: Stack) -> Row:
    return Row(stack.name, stack.get_absolute_url(), stack.status, stack.reason, stack.updated_at)


def _drifted_stacks(network: Network) -> QuerySet[Stack]:
    return network.stacks.live().filter(drifted=True).defer("outputs", "drift")


def _drifted_stack(stack: Stack) -> Row:
    url = reverse("stack-drift", args=[stack.network.name, stack.name])
    return Row(stack.name, url, "drifted", at=stack.drift_checked_at)


def _unreachable_nodes(network: Network) -> QuerySet[Node]:
    silent = network.nodes.filter(status="running", reachability__reachable=False)
    return silent.select_related("reachability").order_by("name", "id")


def _unreachable_node(node: Node) -> Row:
    return Row(node.name, node.get_absolute_url(), UNREACHABLE, node.reachability.reason)


def _broken_nodes(network: Network) -> QuerySet[Node]:
    unbooted = BootLog.objects.filter(status=BootLog.Status.FAILED).values("node")
    broken = Q(status__in=(Asset.State.FAILED, Asset.State.MISSING))
    return network.nodes.filter(broken | Q(status="running", id__in=unbooted)).order_by(
        "name", "id"
    )


def _broken_node(node: Node) -> Row:
    status = "user data failed" if node.status == "running" else node.status
    return Row(node.name, node.get_absolute_url(), status)


def _failed_jobs(network: Network) -> QuerySet[Job]:
    """A stack speaks for its own jobs. Nobody else would tell of a failed drift check."""
    since = timezone.now() - FAILED_JOBS_FOR
    failed = network.jobs.filter(status=Status.FAILED, finished_at__gte=since)
    wanted = failed.filter(Q(routine=False) | Q(kind="drift"))
    return wanted.exclude(subject__startswith="stack:").defer("result")


def _failed_job(job: Job) -> Row:
    return Row(job.title, job.get_absolute_url(), job.status, job.error, job.finished_at)


KINDS: Final = {
    "failed-stacks": Kind("Failed stacks", "bad", _failed_stacks, _failed_stack),
    "unreachable-nodes": Kind("Unreachable nodes", "bad", _unreachable_nodes, _unreachable_node),
    "broken-nodes": Kind("Broken nodes", "bad", _broken_nodes, _broken_node),
    "drifted-stacks": Kind("Drifted stacks", "warn", _drifted_stacks, _drifted_stack),
    "failed-jobs": Kind("Jobs that failed in the last day", "bad", _failed_jobs, _failed_job),
}


def concerns(network: Network) -> list[Concern]:
    """The first few of each kind that has any."""
    found = []
    for slug, kind in KINDS.items():
        things = kind.find(network)
        if rows := list(map(kind.describe, things[:MOST_SHOWN])):
            found.append(Concern(slug, kind.title, kind.tone, things.count(), rows))
    return found
