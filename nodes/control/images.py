"""Makes and removes images, each of which is found again by its marker."""

import re
import uuid
from functools import partial

from django.db import IntegrityError

from nodes.assets.calls import ProviderRefusal, with_retries
from nodes.assets.lifecycle import Lifecycle
from nodes.batches.errand import Stop
from nodes.control.models import MadeImage
from nodes.control.status import pause, waited
from nodes.drivers.contract import Offer, State, Thing
from nodes.models import Image, Provider
from nodes.offers import refresh_offers
from project.errors import Refused
from project.jobs.run import Failure

LONGEST = 128
NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9._-]{{2,{LONGEST - 1}}}")


def listed(provider: Provider) -> list[Offer]:
    """The images that the provider itself offered when it was last asked."""
    return [Offer.from_json(each) for each in provider.offers.get("image", ())]


def refuse_name(provider: Provider, name: str) -> None:
    if not NAME.fullmatch(name):
        raise Refused(
            f"An image's name has 3 to {LONGEST} letters, digits, dots, hyphens and underscores, "
            "and starts with a letter or a digit."
        )
    if (
        any(offer.name == name for offer in listed(provider))
        or provider.images.filter(name=name)
        or provider.made_images.filter(name=name)
    ):
        raise Refused(_taken(provider, name))


def _taken(provider: Provider, name: str) -> str:
    return f'The provider {provider} already has an image called "{name}".'


async def make(stop: Stop, name: str) -> None:
    run, lifecycle = stop.run, stop.lifecycle
    made_id = uuid.uuid5(run.job.id, str(stop.asset.id))
    made = MadeImage.objects.filter(id=made_id).first() or await _record(stop, made_id, name)
    find = partial(run.read, lifecycle.driver.find_image, made.name, made.marker)
    try:
        await with_retries(run, stop.asset.label, partial(_ask, stop, made))
    except ProviderRefusal:
        if not await with_retries(run, made.name, find):
            run.ledger.delete(made)
        raise
    while _is_pending(stop, thing := await with_retries(run, made.name, find)):
        await run.sleep(pause(stop))
    if thing is None or thing.state is not State.READY:
        await remove(lifecycle, made)
        raise Failure(f"The provider could not make the image. {thing.message if thing else ''}")
    run.ledger.then(partial(_offer, made, thing.id))


async def _record(stop: Stop, made_id: uuid.UUID, name: str) -> MadeImage:
    run, provider = stop.run, stop.lifecycle.provider
    if not provider.listed_at:  # Or it could hide one of the provider's own.
        await refresh_offers(stop.lifecycle)
    refuse_name(provider, name)
    made = MadeImage(
        id=made_id, provider=provider, name=name, node_name=stop.node.name, job_id=run.job.id
    )
    run.commit()  # A lost race for the name must take no other step's writes with it.
    try:
        run.at_once(made.save)
    except IntegrityError:
        raise Refused(_taken(provider, name)) from None
    return made


async def _ask(stop: Stop, made: MadeImage) -> None:
    run, driver = stop.run, stop.lifecycle.driver
    if "answered" not in stop.state:
        found = await run.read(driver.find_image, made.name, made.marker)
        if found is None:
            await run.call(driver.make_image, stop.asset.outside_id, made.name, made.marker)
        waited(stop, "answered")


def _is_pending(stop: Stop, thing: Thing | None) -> bool:
    if thing is None:
        return waited(stop, "answered") < stop.lifecycle.driver.late_seconds
    return thing.state is State.PENDING


def _offer(made: MadeImage, reference: str) -> None:
    fields = {"reference": reference, "description": f"Made of {made.node_name}"[:200]}
    made.offered, _ = Image.objects.update_or_create(fields, provider=made.provider, name=made.name)
    made.save(update_fields=["offered"])


async def remove(lifecycle: Lifecycle, made: MadeImage) -> None:
    run = lifecycle.run
    delete = partial(run.call, lifecycle.driver.delete_image, made.name, made.marker)
    await with_retries(run, made.name, delete)
    if any(offer.name == made.name for offer in listed(lifecycle.provider)):
        await refresh_offers(lifecycle)
    for row in filter(None, (made, made.offered)):
        run.ledger.delete(row)
