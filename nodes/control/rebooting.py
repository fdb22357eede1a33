"""A reboot is sent once. Where Stackyard can sign in, it then sees the node come back."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Final

from nodes.assets.calls import ProviderRefusal
from nodes.batches.errand import Skipped, Stop
from nodes.control.status import settled, waited
from nodes.drivers.contract import DriverError
from nodes.reach.doors import NoWayIn, WrongHostKey
from nodes.reach.visits import run_as_root, run_on
from project.jobs.run import Failure

# A container shares its host's boot id, but its first process starts anew.
STAMP: Final = "cat /proc/sys/kernel/random/boot_id; cut -d' ' -f22 /proc/1/stat"
REBOOT: Final = """PATH=$PATH:/usr/sbin:/sbin
[ "$(id -u)" = 0 ] || { echo "Only root can reboot it." >&2; exit 1; }
command -v reboot >/dev/null || { echo "It has no reboot command." >&2; exit 1; }
setsid sh -c 'sleep 1; reboot' </dev/null >/dev/null 2>&1 &
"""
RETURN_SECONDS: Final = 900
UNSURE_SECONDS: Final = 300
"""For a request that got no answer. EC2 gives a node four minutes to shut down."""
UNSURE: Final = "No answer came to the request, so it may not have rebooted. It was not sent again."


async def through_provider(stop: Stop) -> None:
    if "stamp" not in stop.state:
        if not await settled(stop):
            raise Skipped("It is stopped.")
        stamp = await _stamp(stop) if stop.door.proven else ""
        power = stop.lifecycle.driver.power
        await _send(stop, stamp, partial(stop.run.call, power, stop.asset.outside_id, "reboot"))
    await settled(stop, running=True)
    await _see_it_return(stop)


async def over_ssh(stop: Stop) -> None:
    if "stamp" not in stop.state:
        stamp = await run_on(stop.lifecycle, stop.asset, STAMP)
        await _send(
            stop, stamp, partial(run_as_root, stop.lifecycle, stop.asset, REBOOT, stop.run.call)
        )
    await _see_it_return(stop)


async def _send(stop: Stop, stamp: str, request: Callable[[], Awaitable[object]]) -> None:
    stop.state["stamp"] = stamp
    stop.save()
    try:
        await request()
    except (DriverError, NoWayIn) as error:
        if isinstance(error, DriverError) and not error.passing:
            raise ProviderRefusal(str(error)) from None
        stop.write("stderr", f"{error}\n")
    else:
        stop.state["answered"] = True
        stop.save()


async def _see_it_return(stop: Stop) -> None:
    before, answered = stop.state["stamp"], stop.state.get("answered")
    if not (before or answered):
        raise Failure(UNSURE)
    while before and (now := await _stamp(stop)) in ("", before):
        if now and not answered and waited(stop, "sent") > UNSURE_SECONDS:
            raise Failure(UNSURE)
        if waited(stop, "sent") > RETURN_SECONDS:
            what = "has not rebooted" if now else "does not answer over SSH"
            raise Failure(f"{RETURN_SECONDS // 60} minutes after the request, it {what}.")
        await stop.run.sleep(min(max(waited(stop, "sent") / 10, 0.2), 4))


async def _stamp(stop: Stop) -> str:
    """Differs after every start. Empty while there is no way in."""
    try:
        stamp = await run_on(stop.lifecycle, stop.asset, STAMP)
    except WrongHostKey:
        if "stamp" in stop.state:
            raise
        return ""
    except NoWayIn:
        return ""
    return stamp if len(stamp.split()) == 2 else ""  # A shutdown can cut it short.
