"""Signs in to a server from a job, under its pinned host key."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.contract import Driver, DriverError
from nodes.models import Asset, HostKey
from nodes.reach import cloud_init
from nodes.reach.cloud import CloudDriver
from nodes.reach.doors import Door, doors_of, pin
from project.jobs.run import Failure

if TYPE_CHECKING:
    from nodes.ssh.client import Result, Session

T = TypeVar("T")

COMMAND_SECONDS = 20
MOST_BYTES = 16 * 1024 * 1024

InThread: TypeAlias = Callable[[Callable[[], Any]], Awaitable[Any]]
"""`Run.read`, `Run.call` or `Run.wind_up`."""


def was_reached(asset: Asset) -> bool:
    return HostKey.objects.filter(asset_id=asset.id, proven=True).exists()


async def run_on(lifecycle: Lifecycle, asset: Asset, command: str) -> str:
    """What a command that changes nothing printed, however it ended."""
    door = _door_of(lifecycle, asset)
    return (await visit(lifecycle, asset, door, _running(command), lifecycle.run.read)).stdout


async def run_as_root(lifecycle: Lifecycle, asset: Asset, script: str, in_thread: InThread) -> str:
    """What a shell script printed. It goes by standard input, so it may hold secrets."""
    door = _door_of(lifecycle, asset)
    result = await visit(lifecycle, asset, door, _running(door.root_shell, script), in_thread)
    if result.exit_code:
        raise Failure(f"{asset.label} could not work as root. {result.stderr.strip()[-500:]}")
    return result.stdout


def _door_of(lifecycle: Lifecycle, asset: Asset) -> Door:
    drivers = {asset.provider_id: lifecycle.driver}
    return doors_of(lifecycle.run.job.network, [asset], drivers)[asset.id]


def _running(command: str, stdin: str = "") -> Callable[["Session"], "Result"]:
    return lambda session: session.run(command, MOST_BYTES, stdin.encode(errors="replace"))


async def visit(
    lifecycle: Lifecycle,
    asset: Asset,
    door: Door,
    work: Callable[["Session"], T],
    in_thread: InThread,
    timeout: float = COMMAND_SECONDS,
) -> T:
    """Calls `work` in a thread. At a first contact, the host key is pinned before that."""
    await make_sure_of(lifecycle, asset, door, in_thread)
    result: T = await in_thread(partial(_inside, door, timeout, work))
    return result


async def make_sure_of(lifecycle: Lifecycle, asset: Asset, door: Door, in_thread: InThread) -> None:
    """Afterwards the door is proven. Raises NoWayIn."""
    run, driver = lifecycle.run, lifecycle.driver
    if door.proven:
        return
    asks = not door.host_key and isinstance(driver, CloudDriver) and not run.cancelled
    if asks and (told := await run.read(key_on_console, driver, asset)):
        run.ledger.then(partial(pin, door, told, proven=False))
        await run.committed()
    shown = await in_thread(partial(_inside, door, COMMAND_SECONDS, lambda each: each.host_key))
    run.ledger.then(partial(pin, door, door.host_key or shown, proven=True))
    await run.committed()
    door.refuse_unproven()


def key_on_console(driver: Driver, asset: Asset) -> str | None:
    """The host key that cloud-init printed, which is safer than a first contact. Blocks."""
    if isinstance(driver, CloudDriver):
        with suppress(DriverError):  # Not every cloud lets its members read consoles.
            return cloud_init.host_key(driver.console(asset.outside_id))
    return None


def _inside(door: Door, timeout: float, work: Callable[["Session"], T]) -> T:
    with door.session(timeout) as session:
        return work(session)
