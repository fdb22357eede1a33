"""Runs a command on a server as the management user, under its pinned host key."""

from contextlib import suppress
from typing import NamedTuple

from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.contract import Driver, DriverError
from nodes.models import Asset, HostKey
from nodes.reach import cloud_init
from nodes.reach.cloud import CloudDriver
from project.jobs.run import Run

USER = "stackyard"
COMMAND_SECONDS = 20


class NoWayIn(Exception):
    """In words for an operator. It may well pass, as when the node is still starting."""


class WrongHostKey(NoWayIn):
    pass


class Visit(NamedTuple):
    output: str
    host_key: str


def was_reached(asset: Asset) -> bool:
    return HostKey.objects.filter(asset_id=asset.id, proven=True).exists()


async def run_on(lifecycle: Lifecycle, asset: Asset, command: str) -> str:
    """What the command printed, however it ended."""
    run, driver = lifecycle.run, lifecycle.driver
    key = run.job.network.key_pairs.get(is_management=True).private_key
    if told := asset.facts.get("host_key"):
        return (await run.read(_visit, driver, asset.outside_id, told, key, command)).output
    pin = HostKey.objects.filter(asset_id=asset.id).first() or await _from_console(lifecycle, asset)
    pinned = pin.key if pin else None
    visit = await run.read(_visit, driver, asset.outside_id, pinned, key, command)
    if not (pin and pin.proven):
        pin = await _pin(run, asset, visit.host_key, proven=True)
        if pin and pin.key != visit.host_key:
            raise WrongHostKey("Its host key has changed since the first contact.")
    return visit.output


def _visit(driver: Driver, server_id: str, pinned: str | None, key: str, command: str) -> Visit:
    from nodes.ssh import client  # paramiko is slow to import, and only real nodes need it.

    try:
        with client.connected(
            driver.dial(server_id),
            host_key=pinned,
            user=USER,
            private_key=key,
            timeout=COMMAND_SECONDS,
        ) as session:
            return Visit(session.run(command).stdout, pinned or session.host_key)
    except client.HostKeyChanged as error:
        raise WrongHostKey(str(error)) from error
    except (client.SSHError, DriverError) as error:
        raise NoWayIn(str(error)) from error


async def _from_console(lifecycle: Lifecycle, asset: Asset) -> HostKey | None:
    run, driver = lifecycle.run, lifecycle.driver
    if isinstance(driver, CloudDriver):
        with suppress(DriverError):  # Not every cloud lets its members read consoles.
            if key := cloud_init.host_key(await run.read(driver.console, asset.outside_id)):
                return await _pin(run, asset, key, proven=False)
    return None


async def _pin(run: Run, asset: Asset, key: str, *, proven: bool) -> HostKey | None:
    """The pin as it then is. Another job may be at the same node, and the first key counts."""
    stored = HostKey.objects.filter(asset_id=asset.id)

    def store() -> None:
        if Asset.objects.filter(id=asset.id).exists():
            HostKey.objects.get_or_create(asset_id=asset.id, defaults={"key": key})
        if proven:
            stored.filter(key=key).update(proven=True)

    run.ledger.then(store)
    await run.committed()
    return stored.first()
