"""Waits for a provider to finish with a server, and stores what became of it."""

import time
from contextlib import suppress
from functools import partial

from nodes.assets.calls import MOST_BETWEEN_POLLS, MOST_PENDING_SECONDS, POLL_SHARE
from nodes.assets.mirror import node_of
from nodes.batches.errand import Stop
from nodes.drivers.contract import DriverError, State, Thing
from nodes.models import Asset, Node
from project.jobs.run import Failure

LAG_SECONDS = 30
"""For how long after a request a provider may go on showing the server as it was."""
PARTING_SECONDS = 60
MIRRORED = ("status", "address", "public_address", "links")


def waited(stop: Stop, since: str = "began") -> float:
    """Seconds since this was first asked with that word, in whichever turn of the job."""
    if since not in stop.state:
        stop.state[since] = time.time()
        stop.save()
    return float(time.time() - stop.state[since])


def pause(stop: Stop) -> float:
    if waited(stop) > MOST_PENDING_SECONDS:
        raise Failure("The provider had not finished after an hour.")
    share = min(waited(stop) * POLL_SHARE, MOST_BETWEEN_POLLS)
    return max(share, stop.lifecycle.driver.poll_interval)


async def settled(stop: Stop, running: bool | None = None) -> bool:
    """Whether it runs, once it is at rest. With `running`, that is how it must come to rest."""
    look = partial(stop.lifecycle.watcher.look, stop.asset)
    thing = await look()
    while thing and (thing.state is State.PENDING or _lags(stop, thing, running)):
        thing = await look(pause(stop))
    stop.run.ledger.then(partial(_store, stop, thing))
    if thing is None:
        raise Failure("The provider no longer has it.")
    if thing.state is not State.READY:
        raise Failure(thing.message or "The provider reports that it has failed.")
    if running not in (None, _runs(thing)):
        raise Failure(
            f"The provider took the request, but it is {'not' if running else 'still'} running."
        )
    return _runs(thing)


async def last_look(stop: Stop) -> None:
    """A cancel cannot take a request back, so what comes of it is still stored."""
    driver, server_id = stop.lifecycle.driver, stop.asset.outside_id

    def look() -> Thing | None:
        deadline = time.monotonic() + PARTING_SECONDS
        while True:
            thing = driver.handlers[stop.asset.kind].read([server_id]).get(server_id)
            if not thing or thing.state is not State.PENDING or time.monotonic() > deadline:
                return thing
            time.sleep(driver.poll_interval * 2)

    with suppress(DriverError):
        stop.run.ledger.then(partial(_store, stop, await stop.run.wind_up(look)))


def _runs(thing: Thing) -> bool:
    return thing.facts.get("running", True)


def _lags(stop: Stop, thing: Thing, running: bool | None) -> bool:
    is_other = thing.state is State.READY and running not in (None, _runs(thing))
    return is_other and waited(stop, "unchanged") < LAG_SECONDS


def _store(stop: Stop, thing: Thing | None) -> None:
    """Reads the row afresh and writes only the news, since a stack's job may have begun."""
    stored = Asset.objects.filter(id=stop.asset.id, state=Asset.State.READY)
    for asset in stored.select_for_update():
        before = asset.facts
        if thing is None:
            asset.state = Asset.State.MISSING
        elif thing.state is State.READY:
            asset.learn(thing.facts)
        if thing is None or asset.facts != before:
            asset.save(update_fields=["state", "facts"])
            node = node_of(asset, stop.lifecycle.provider, str)
            Node.objects.filter(id=asset.id).update(**{f: getattr(node, f) for f in MIRRORED})
