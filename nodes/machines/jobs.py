"""Tests logins: pins a first host key, measures the machine, and notes a key that has changed."""

from functools import partial

from nodes.assets.lifecycle import Lifecycle
from nodes.machines import sizes
from nodes.machines.models import Login, Machine
from nodes.machines.trouble import NewKeys, new_keys, note
from nodes.models import HostKey
from nodes.reach.doors import Door, NoWayIn, WrongHostKey, door_by
from nodes.reach.visits import visit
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
    run, label, trouble, shown = lifecycle.run, login.asset.label, "", NewKeys()
    try:
        size = await visit(lifecycle, login.asset, door, sizes.measure, run.read)
        run.ledger.then(partial(Machine.objects.filter(pk=login.pk).update, **size))
        run.event(label, "", f"Signed in as {login}.")
    except NoWayIn as error:
        run.event(label, "", trouble := run.clean(str(error)), Level.WARNING)
        if isinstance(error, WrongHostKey) and door.route:
            shown = await run.read(new_keys, door.route, door.host_key)
    run.ledger.then(partial(note, login.pk, trouble, shown))
    return trouble and f"{label}: {trouble}"
