"""Checks in the background that each node's sshd answers.

It does not sign in: that would cost far more, and a refused key would get Stackyard banned.
"""

from contextlib import suppress
from datetime import timedelta
from typing import Final
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from nodes.batches.models import Reachability
from nodes.models import Node
from nodes.reach.doors import Door, NoWayIn, doors_of
from project.errors import Conflict
from project.jobs.control import submit
from project.jobs.run import Run
from project.networks.models import Network

KIND: Final = "reachability"
EVERY: Final = timedelta(minutes=1)
MOST_IN_A_ROUND: Final = 200
GREETING_SECONDS: Final = 5


def _due(age: timedelta) -> QuerySet[Node]:
    stale = Q(reachability=None) | Q(reachability__checked_at__lt=timezone.now() - age)
    running = Node.objects.filter(status="running", asset__isnull=False)
    return running.exclude(provider__driver="simulator").filter(stale)


def start_rounds() -> None:
    for network in Network.objects.filter(id__in=_due(EVERY).values("network")):
        with suppress(Conflict):
            subject = f"{KIND}:{network.id}"
            submit(network, KIND, "Check which nodes answer", {}, subject=subject, routine=True)


async def check(run: Run) -> None:
    """Those that will soon be due come along, so that a network needs few rounds."""
    network = run.job.network
    due = _due(EVERY / 2).filter(network=network).select_related("asset")
    oldest = due.order_by(F("reachability__checked_at").asc(nulls_first=True))[:MOST_IN_A_ROUND]
    assets = [node.asset for node in oldest if node.asset]
    providers = network.providers.filter(id__in={asset.provider_id for asset in assets})
    doors = doors_of(network, assets, {provider.id: provider.connect() for provider in providers})
    knocks = {node: run.loop.spawn(run.read(_knock, door)) for node, door in doors.items()}
    faults = {node: run.clean(await knock) for node, knock in knocks.items()}
    run.ledger.then(lambda: _store(faults))


def _knock(door: Door) -> str:
    """What is wrong, if anything."""
    try:
        with door.explaining(), door.dial() as connection:
            connection.settimeout(GREETING_SECONDS)
            greeting = connection.recv(1024)
    except TimeoutError:
        return f"Its sshd said nothing for {GREETING_SECONDS} s."
    except (NoWayIn, OSError) as error:
        return str(error) or "The connection failed."
    return "" if b"SSH-" in greeting else "What answers there is not sshd."


def _store(faults: dict[UUID, str]) -> None:
    present = Node.objects.filter(id__in=faults).values_list("id", flat=True)
    Reachability.objects.bulk_create(
        (Reachability(node, reachable=not faults[node], reason=faults[node]) for node in present),
        update_conflicts=True,
        unique_fields=["node"],
        update_fields=["reachable", "reason", "checked_at"],
    )
