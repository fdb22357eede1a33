"""The jobs that work on providers and nodes, and the chores that start them."""

from contextlib import suppress
from datetime import timedelta
from typing import get_args

from django.db.models import F
from django.utils import timezone

from nodes import actions
from nodes.assets.boot import read_boot
from nodes.assets.lifecycle import Lifecycle
from nodes.assets.tidy import remove_late_duplicates
from nodes.drivers.kinds import Offering
from nodes.models import AbandonedMarker, Asset, BootLog, Node, Provider
from nodes.offers import refresh_offers
from project.errors import Conflict
from project.jobs.control import submit
from project.jobs.registry import register
from project.jobs.run import Failure, Run


def lifecycle_for(run: Run, key: str = "provider") -> Lifecycle:
    """On the provider whose id the job's payload holds under that key."""
    provider = run.job.network.providers.filter(id=run.job.payload[key]).first()
    if provider is None:
        raise Failure("The provider has been removed.")
    return Lifecycle(run, provider, provider.connect())


@register.job("offers")
async def list_offers(run: Run) -> None:
    await refresh_offers(lifecycle := lifecycle_for(run))
    offers = lifecycle.provider.offers
    counts = (f"{what}s: {len(offers[what])}" for what in get_args(Offering) if what in offers)
    run.event(lifecycle.provider.name, "", f"The connection works. It lists {', '.join(counts)}.")


@register.job("boot")
async def read_boot_log(run: Run) -> None:
    lifecycle = lifecycle_for(run)
    for asset in lifecycle.provider.assets.filter(id=run.job.payload["asset"]):
        await read_boot(lifecycle, asset)


@register.job("remove")
async def remove_retained(run: Run) -> None:
    lifecycle = lifecycle_for(run)
    for asset in lifecycle.provider.assets.filter(id=run.job.payload["asset"], owner=""):
        await lifecycle.remove(asset)


@register.job("tidy")
async def tidy(run: Run) -> None:
    await remove_late_duplicates(lifecycle_for(run))


@register.chore
def look_for_late_duplicates() -> None:
    due = AbandonedMarker.objects.filter(look_at__lte=timezone.now())
    for provider in Provider.objects.filter(id__in=due.values("provider")):
        with suppress(Conflict):
            title = f"Look for late duplicates on {provider}"
            payload, subject = {"provider": str(provider.id)}, f"tidy:{provider.id}"
            submit(provider.network, "tidy", title, payload, subject=subject, routine=True)


@register.after_restore
def forget_abandoned_markers() -> str | None:
    """The records are no longer complete, so they cannot show that a thing is nobody's."""
    lost = [f"{each.provider}: {each.kind} {each}" for each in AbandonedMarker.objects.all()]
    AbandonedMarker.objects.all().delete()
    words = "These creates never answered. What they may have made is no longer looked for:"
    return "\n  ".join([words, *lost]) if lost else None


@register.chore
def follow_long_boots() -> None:
    """The older a boot, the less often it is read."""
    now = timezone.now()
    running = Node.objects.filter(
        boot__status=BootLog.Status.RUNNING,
        boot__read_at__lt=now - timedelta(seconds=15),
        asset__state=Asset.State.READY,
    )
    for node in running.annotate(read_at=F("boot__read_at")):
        if now - node.read_at > (now - node.created_at) / 10:
            with suppress(Conflict):
                actions.submit_boot_read(node)
