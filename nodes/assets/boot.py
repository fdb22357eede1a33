"""Follows a new server's user data, and proves that Stackyard can sign in to it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.utils import timezone

from nodes.assets.calls import with_retries
from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.contract import Boot
from nodes.models import Asset, BootLog
from nodes.reach import cloud_init
from nodes.reach.doors import NoWayIn, WrongHostKey
from nodes.reach.visits import run_on
from project.jobs.masking import Masker
from project.jobs.models import Level
from project.jobs.run import Failure

CLOSE_WATCH_SECONDS = 600
MOST_BOOT_SECONDS = 6 * 3600


async def read_boot(lifecycle: Lifecycle, asset: Asset) -> BootLog:
    run, log = lifecycle.run, BootLog(node_id=asset.id)
    try:
        boot = await _ask(lifecycle, asset)
        log.status, text = boot.status, boot.uncut_log
    except (Failure, WrongHostKey) as error:
        log.status, text = BootLog.Status.UNKNOWN, f"The log could not be read: {error}"
    log.text = Masker(asset.secrets)(run.mask(text))
    if log.status == BootLog.Status.RUNNING and _age(asset) > MOST_BOOT_SECONDS:
        log.status = BootLog.Status.UNKNOWN
    # An update, not a save: the node may have been deleted meanwhile.
    stored = BootLog.objects.filter(node_id=asset.id)
    run.ledger.then(lambda: stored.update(status=log.status, text=log.text, read_at=log.read_at))
    if log.status == BootLog.Status.FAILED:
        message = f"Its user data failed. The last lines:\n{log.last_lines}"
        run.event(asset.label, "", message, Level.WARNING)
    return log


async def _ask(lifecycle: Lifecycle, asset: Asset) -> Boot:
    """A cloud's node itself where there is a way in, and otherwise the provider."""
    run, driver = lifecycle.run, lifecycle.driver
    ask = partial(with_retries, run, asset.label, partial(run.read, driver.boot, asset.outside_id))
    if not (driver.reach and driver.reach.management_user):
        return await ask()
    try:
        return cloud_init.boot_from_node(await run_on(lifecycle, asset, cloud_init.BOOT_COMMAND))
    except WrongHostKey:
        raise
    except NoWayIn as error:
        with suppress(Failure):  # With no console either, the node may yet answer.
            return await ask()
        return Boot("running", f"Its console cannot be read, and SSH has not worked yet. {error}")


async def follow_boot(lifecycle: Lifecycle, asset: Asset, go_on: Callable[[], bool]) -> None:
    """A chore takes over a boot that is still running when `go_on` says no."""
    while (await read_boot(lifecycle, asset)).status == BootLog.Status.RUNNING:
        if not go_on() or _age(asset) > CLOSE_WATCH_SECONDS:
            return
        await lifecycle.run.sleep(min(max(_age(asset) / 20, 0.5), 3))


async def wait_for_boot(lifecycle: Lifecycle, asset: Asset) -> None:
    """Until its user data has ended, or has run for so long that it may never."""
    running = BootLog.objects.filter(node_id=asset.id, status=BootLog.Status.RUNNING)
    await lifecycle.run.committed()
    with suppress(Failure, WrongHostKey):  # What comes next will meet the same, and tell of it.
        while _age(asset) < CLOSE_WATCH_SECONDS and running.exists():
            if (await _ask(lifecycle, asset)).status != "running":
                return
            await lifecycle.run.sleep(min(max(_age(asset) / 20, 0.2), 3))


async def check_ssh(lifecycle: Lifecycle, asset: Asset) -> None:
    try:
        await run_on(lifecycle, asset, "true")
    except NoWayIn as error:
        lifecycle.run.event(asset.label, "", f"Stackyard cannot sign in: {error}", Level.WARNING)
    else:
        lifecycle.run.event(asset.label, "", "Signed in over SSH with its pinned host key.")


def _age(asset: Asset) -> float:
    return (timezone.now() - asset.created_at).total_seconds()
