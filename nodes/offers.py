"""Pages never call a provider, so what it offers is listed by jobs and kept with its record."""

from functools import partial

from django.utils import timezone

from nodes.assets.calls import with_retries
from nodes.assets.lifecycle import Lifecycle
from nodes.models import Provider


async def refresh_offers(lifecycle: Lifecycle) -> None:
    run, provider = lifecycle.run, lifecycle.provider
    offers = await with_retries(run, provider.name, partial(run.read, lifecycle.driver.offers))
    provider.offers = {what: [list(offer) for offer in each] for what, each in offers.items()}
    stored = Provider.objects.filter(id=provider.id)
    run.ledger.then(lambda: stored.update(offers=provider.offers, listed_at=timezone.now()))
