"""How a job talks to a driver: retries for passing faults, and batched polls."""

import itertools
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from django.conf import settings
from django.utils import timezone

from nodes.drivers.contract import Driver, DriverError, State, Thing
from nodes.models import Asset
from project.jobs.polling import Poller
from project.jobs.run import Failure, Run

T = TypeVar("T")

TRIES = 8
MOST_PENDING_SECONDS = 3600
# A poll waits for this share of the time gone by, so it ends little after the thing is ready.
POLL_SHARE = 0.02
MOST_BETWEEN_POLLS = 15.0


class ProviderRefusal(Failure):
    """The provider answered, and said no."""


async def with_retries(
    run: Run, about: str, attempt: Callable[[], Awaitable[T]], tries: int = TRIES
) -> T:
    for tried in itertools.count(1):
        try:
            return await attempt()
        except DriverError as error:
            if not error.passing:
                raise ProviderRefusal(str(error)) from None
            if tried == tries:
                raise Failure(f"{error} (tried {tries} times)") from None
            run.event(about, "", f"{error} Trying again.")
        # The pauses stay under PARK_AFTER, as a new turn would start the count again.
        pause = min(settings.FIRST_RETRY_SECONDS * 2 ** (tried - 1), 4.5)
        await run.sleep(pause * random.uniform(0.7, 1))
    raise AssertionError


class Watcher:
    """Waits for pending things, with one read for all of a kind."""

    def __init__(self, run: Run, driver: Driver) -> None:
        self._run = run
        self._began = run.job.started_at or run.job.created_at
        self._interval = driver.poll_interval
        self._pollers = {kind: Poller(run, each.read) for kind, each in driver.handlers.items()}

    async def look(self, asset: Asset, within: float = 0) -> Thing | None:
        poller = self._pollers[asset.kind]
        return await with_retries(
            self._run, asset.label, lambda: poller.look(asset.outside_id, within)
        )

    async def look_later(self, asset: Asset) -> Thing | None:
        waited = (timezone.now() - max(asset.since, self._began)).total_seconds()
        if waited > MOST_PENDING_SECONDS:
            raise Failure(f"The provider was still {asset.state} it after an hour.")
        pause = min(waited * POLL_SHARE, MOST_BETWEEN_POLLS)
        return await self.look(asset, max(pause, self._interval))

    async def until_settled(self, asset: Asset, thing: Thing | None) -> Thing | None:
        while thing and thing.state is State.PENDING:
            thing = await self.look_later(asset)
        return thing
