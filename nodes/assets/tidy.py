"""Removes what a `create` made after it had been given up."""

from datetime import timedelta
from functools import partial

from django.utils import timezone

from nodes.assets.calls import with_retries
from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.contract import Marker
from nodes.drivers.kinds import KINDS
from nodes.models import AbandonedMarker
from project.jobs.run import Failure

LEAST_BETWEEN_LOOKS = timedelta(seconds=5)
GIVE_UP_AFTER = timedelta(days=7)


async def remove_late_duplicates(lifecycle: Lifecycle) -> None:
    run = lifecycle.run
    for abandoned in lifecycle.provider.abandoned_markers.filter(look_at__lte=timezone.now()):
        # The looks thin out, as a late answer gets ever less likely.
        age = timezone.now() - abandoned.abandoned_at
        abandoned.look_at = timezone.now() + max(age / 2, LEAST_BETWEEN_LOOKS)
        try:
            removed = await _look_for(lifecycle, abandoned)
        except Failure as error:
            run.event(abandoned.marker, "", str(error))
            removed = False
        if removed or age > GIVE_UP_AFTER:
            run.ledger.delete(abandoned)
        else:
            run.ledger.save(abandoned)


async def _look_for(lifecycle: Lifecycle, abandoned: AbandonedMarker) -> bool:
    run, handler = lifecycle.run, lifecycle.driver.handlers[abandoned.kind]
    spec = KINDS[abandoned.kind].model_validate(abandoned.wanted)
    find = partial(run.read, handler.find, spec, Marker(abandoned.marker, abandoned.owner))
    thing = await with_retries(run, abandoned.marker, find)
    if thing is None:
        return False
    if not lifecycle.provider.assets.filter(kind=abandoned.kind, outside_id=thing.id).exists():
        await with_retries(run, abandoned.marker, partial(run.call, handler.delete, thing.id))
        run.event(abandoned.marker, "", f"Removed the late duplicate {thing.id}.")
    return True
