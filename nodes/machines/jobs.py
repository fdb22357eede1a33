"""Tests logins: pins a first host key, measures the machine, and notes a key that has changed."""

from contextlib import suppress
from functools import partial

from django.utils import timezone

from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.contract import DriverError
from nodes.machines import sizes
from nodes.machines.models import JumpHost, Login, Machine
from nodes.machines.route import Route
from nodes.models import HostKey
from nodes.reach.doors import Door, NoWayIn, WrongHostKey, door_by
from nodes.reach.visits import COMMAND_SECONDS, visit
from project.jobs.models import Level
from project.jobs.registry import register
from project.jobs.run import Failure, Run


@register.job("sign-in")
async def try_logins(run: Run) -> None:
    ids = run.job.payload["logins"]
    own = Login.objects.filter(asset__provider__network=run.job.network, pk__in=ids)
    logins = list(own.select_related("asset", "jump").prefetch_related("asset__provider"))
    pins = {pin.pk: pin for pin in HostKey.objects.filter(pk__in=ids)}
    providers = {login.asset.provider for login in logins}
    lifecycles = {each.id: Lifecycle(run, each, each.connect()) for each in providers}
    tests = [
        run.loop.spawn(_test(lifecycles[x.asset.provider_id], x, door_by(x, pins.get(x.pk))))
        for x in logins
    ]
    if faults := [fault for test in tests if (fault := await test)]:
        more = f" Nor could it sign in to {len(faults) - 1:,} more." if faults[1:] else ""
        raise Failure(faults[0] + more)


async def _test(lifecycle: Lifecycle, login: Login, door: Door) -> str:
    """What is wrong, if anything."""
    run, label, trouble, shown = lifecycle.run, login.asset.label, "", ("", "")
    try:
        size = await visit(lifecycle, login.asset, door, sizes.measure, run.read)
        run.ledger.then(partial(Machine.objects.filter(pk=login.pk).update, **size))
        run.event(label, "", f"Signed in as {login}.")
    except NoWayIn as error:
        run.event(label, "", trouble := run.clean(str(error)), Level.WARNING)
        if isinstance(error, WrongHostKey) and door.route:
            shown = await run.read(_other_keys, door.route, door.host_key)
    result = {"trouble": trouble, "shown_key": shown[1], "tested_at": timezone.now()}
    run.ledger.then(partial(Login.objects.filter(pk=login.pk).update, **result))
    if shown[0] or not trouble:
        jump = JumpHost.objects.filter(logins=login.pk)
        run.ledger.then(partial(jump.update, shown_key=shown[0]))
    return trouble and f"{label}: {trouble}"


def _other_keys(route: Route, pinned: str | None) -> tuple[str, str]:
    """The key that the jump host shows, or else the machine, where it is not the pinned one."""
    from nodes.ssh import client, jump  # paramiko is slow to import.

    with suppress(OSError, client.SSHError, DriverError):
        if (hop := route.hop) and hop.host_key:
            sock = route.connect(hop.address, hop.port)
            if (key := jump.key_shown(sock, hop.host_key, COMMAND_SECONDS)) != hop.host_key:
                return key, ""
        if pinned and (key := jump.key_shown(route.dial(), pinned, COMMAND_SECONDS)) != pinned:
            return "", key
    return "", ""
