"""Runs a command on a server as the management user, under its pinned host key."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.contract import Driver, DriverError
from nodes.models import Asset, HostKey
from nodes.reach import cloud_init
from nodes.reach.cloud import CloudDriver
from project.jobs.run import Failure, Run

if TYPE_CHECKING:
    from nodes.ssh.client import Result

USER = "stackyard"
COMMAND_SECONDS = 20
MOST_BYTES = 16 * 1024 * 1024
AS_ROOT = 'if [ "$(id -u)" = 0 ]; then sh -s; else sudo -n sh -s; fi'


class NoWayIn(Exception):
    """In words for an operator. It may well pass, as when the node is still starting."""


class WrongHostKey(NoWayIn):
    pass


class Visit(NamedTuple):
    result: "Result"
    host_key: str


InThread: TypeAlias = Callable[[Callable[[], Visit]], Awaitable[Visit]]
"""`Run.read`, `Run.call` or `Run.wind_up`."""


def was_reached(asset: Asset) -> bool:
    return HostKey.objects.filter(asset_id=asset.id, proven=True).exists()


async def run_on(lifecycle: Lifecycle, asset: Asset, command: str) -> str:
    """What a command that changes nothing printed, however it ended."""
    return (await _run(lifecycle, asset, command, "", lifecycle.run.read)).stdout


async def run_as_root(lifecycle: Lifecycle, asset: Asset, script: str, in_thread: InThread) -> str:
    """What a shell script printed. It goes by standard input, so it may hold secrets."""
    result = await _run(lifecycle, asset, AS_ROOT, script, in_thread)
    if result.exit_code:
        raise Failure(f"{asset.label} could not work as root. {result.stderr.strip()[-500:]}")
    return result.stdout


async def _run(
    lifecycle: Lifecycle, asset: Asset, command: str, stdin: str, in_thread: InThread
) -> "Result":
    run = lifecycle.run
    key = run.job.network.key_pairs.get(is_management=True).private_key
    call = partial(_visit, lifecycle.driver, asset.outside_id, key, command, stdin)
    if told := asset.facts.get("host_key"):
        return (await in_thread(partial(call, told))).result
    pin = HostKey.objects.filter(asset_id=asset.id).first() or await _from_console(lifecycle, asset)
    visit = await in_thread(partial(call, pin.key if pin else None))
    if not (pin and pin.proven):
        pin = await _pin(run, asset, visit.host_key, proven=True)
        if pin and pin.key != visit.host_key:
            raise WrongHostKey("Its host key has changed since the first contact.")
    return visit.result


def _visit(
    driver: Driver, server_id: str, key: str, command: str, stdin: str, pinned: str | None
) -> Visit:
    from nodes.ssh import client, pool  # paramiko is slow to import, and only real nodes need it.

    login = pool.Login(server_id, USER, key, pinned)
    try:
        with pool.session(login, partial(driver.dial, server_id), COMMAND_SECONDS) as session:
            result = session.run(command, MOST_BYTES, stdin.encode(errors="replace"))
            return Visit(result, pinned or session.host_key)
    except client.HostKeyChanged as error:
        raise WrongHostKey(str(error)) from error
    except (client.SSHError, DriverError) as error:
        raise NoWayIn(str(error)) from error


async def _from_console(lifecycle: Lifecycle, asset: Asset) -> HostKey | None:
    run, driver = lifecycle.run, lifecycle.driver
    if isinstance(driver, CloudDriver) and not run.cancelled:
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
