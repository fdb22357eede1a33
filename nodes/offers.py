"""Pages never call a provider, so what it offers is listed by jobs and kept with its record."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from django.utils import timezone

from nodes.assets.calls import with_retries
from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.contract import DriverError
from nodes.drivers.kinds import Offering
from nodes.models import Provider


async def refresh_offers(lifecycle: Lifecycle) -> None:
    run, provider = lifecycle.run, lifecycle.provider
    offers = await with_retries(
        run, provider.name, partial(run.read, lifecycle.driver.offers), tries=2
    )
    identity = provider.offers.get("identity", "")
    provider.offers = {what: [offer.as_json() for offer in each] for what, each in offers.items()}
    ask = partial(run.read, lifecycle.driver.list_privileges)
    provider.offers["privilege"] = list(await with_retries(run, provider.name, ask))
    with suppress(DriverError):  # A stand-in for AWS may have no STS, and all else works without.
        identity = await run.read(lifecycle.driver.identity)
    provider.offers["identity"] = identity
    stored = Provider.objects.filter(id=provider.id)
    run.ledger.then(lambda: stored.update(offers=provider.offers, listed_at=timezone.now()))


async def look_up(
    lifecycle: Lifecycle, names: Iterable[tuple[Offering, str]]
) -> dict[str, dict[str, str]]:
    """As `Names.of` takes them. They are never stored with the provider: a name such as "the latest
    image" means something else tomorrow."""
    found: dict[str, dict[str, str]] = {}
    for what, name in names:
        ask = partial(lifecycle.run.read, lifecycle.driver.look_up, what, name)
        if outside_id := await with_retries(lifecycle.run, lifecycle.provider.name, ask):
            found.setdefault(what, {})[name] = outside_id
    return found
