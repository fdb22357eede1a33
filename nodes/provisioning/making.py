"""Makes a node that belongs to no stack."""

import re
import time
from collections.abc import Iterator
from uuid import UUID

from django.db import IntegrityError
from pydantic import BaseModel, ConfigDict

from nodes.assets.boot import follow_boot
from nodes.assets.calls import ProviderRefusal
from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.kinds import Interface, Offering, Server, Spec
from nodes.groups.actions import join
from nodes.groups.models import ADDED
from nodes.models import OWN, Asset, BootLog, Node, Provider
from nodes.names import Names, Resolution
from nodes.offers import look_up, refresh_offers
from nodes.provisioning.models import Made
from nodes.reach.doors import NoWayIn, WrongHostKey
from nodes.reach.visits import run_on
from nodes.software.runs import PATIENCE_SECONDS
from project.documents.diagnostics import did_you_mean
from project.jobs.run import Failure

NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?")
USER = re.compile(r"[a-z_][a-z0-9_-]{0,31}")


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    flavor: str = "m1.small"
    image: str = ""
    """May be left out where the provider has only one."""
    region: str = ""
    """A provider has one, so this only makes sure of it."""
    user: str = ""
    """A login with sudo that bootstrap adds, beside the image's own."""
    groups: list[str] = []
    key: str = "default"
    user_data: str = ""
    networks: list[str] = []
    security_groups: list[str] = []
    subnets: list[str] = []
    zone: str = ""
    public: bool | None = None
    """Whether it gets a public address. None leaves that to its network."""
    instance_profile: str = ""
    tags: dict[str, str] = {}


def faults(provider: Provider, recipe: Recipe) -> Iterator[str]:
    """Those that show without asking the provider."""
    if not NAME.fullmatch(recipe.name) or recipe.name == "all":
        yield (
            "A node's name has up to 63 letters, digits, dots, hyphens and underscores, starts "
            'and ends with a letter or a digit, and is not "all".'
        )
    elif any(node.is_its_own for node in provider.nodes.filter(name=recipe.name)):
        yield name_is_taken(provider, recipe)
    yield from user_faults(recipe.user)
    if recipe.region not in ("", provider.region):
        there = (each for each in provider.network.providers.all() if each.region == recipe.region)
        other = next((each for each in there if each.driver == provider.driver), None)
        advice = f"Use the provider {other}." if other else "Add a provider for that region."
        yield f'The provider {provider} is in {provider.region}, not in "{recipe.region}". {advice}'


def user_faults(user: str) -> Iterator[str]:
    if user and (not USER.fullmatch(user) or user in ("root", "stackyard")):
        yield (
            "A user's name has up to 32 small letters, digits, hyphens and underscores, starts "
            'with a letter, and is not "root" or "stackyard".'
        )


async def make_node(lifecycle: Lifecycle, recipe: Recipe, node_id: UUID) -> Asset:
    """Ends when the node runs. Called again with the same id, it goes on with the same node."""
    asset = Asset.objects.filter(id=node_id).first() or await _record(lifecycle, recipe, node_id)
    try:
        await lifecycle.ensure(asset, asset.spec)
    except ProviderRefusal:
        if not asset.outside_id:  # Nothing came of it, so the name is free for another try.
            await lifecycle.remove(asset)
        raise
    await lifecycle.run.committed()
    return asset


async def await_ready(lifecycle: Lifecycle, asset: Asset, provision: bool) -> None:
    """A cloud's node is waited for only if it is to be provisioned."""
    if provision and not lifecycle.provider.is_simulated:
        await _await_ssh(lifecycle, asset)
    if provision or not lifecycle.driver.reach:
        await _await_boot(lifecycle, asset)


async def _await_ssh(lifecycle: Lifecycle, asset: Asset) -> None:
    while True:
        try:
            await run_on(lifecycle, asset, "true")
        except NoWayIn as error:
            waited = time.time() - asset.since.timestamp()
            if isinstance(error, WrongHostKey) or waited > PATIENCE_SECONDS:
                raise Failure(
                    f"{asset.label} is made, and cannot be provisioned. {error}"
                ) from None
            await lifecycle.run.sleep(min(0.1 + waited / 10, 4))
        else:
            return


async def _await_boot(lifecycle: Lifecycle, asset: Asset) -> None:
    """Fills the boot log, until the user data has ended or a chore takes over."""
    if BootLog.objects.filter(node_id=asset.id, status=BootLog.Status.RUNNING).exists():
        await follow_boot(lifecycle, asset, lambda: True)
        await lifecycle.run.committed()


async def _record(lifecycle: Lifecycle, recipe: Recipe, node_id: UUID) -> Asset:
    run, provider = lifecycle.run, lifecycle.provider
    # Nodes made side by side share one listing.
    async with run.alone((resolve_recipe, provider.id)):
        resolution = await resolve_recipe(lifecycle, recipe)
    if wrong := [*faults(provider, recipe), *objections_to(lifecycle, resolution.spec)]:
        raise Failure(" ".join(wrong))
    await run.committed()  # Nodes made side by side share this commit, and the last one below.
    if run.ledger:  # A lost race for the name must take no other step's writes with it.
        run.commit()
    asset = lifecycle.new(resolution.spec, f"{OWN}{node_id}", recipe.name)
    asset.id, asset.memo = node_id, {"asked": resolution.asked}
    lifecycle.save(asset)

    def claim() -> None:
        stored = recipe.model_dump()
        Made.objects.create(asset_id=node_id, provider=provider, name=recipe.name, recipe=stored)
        join(Node.objects.get(id=node_id), list(dict.fromkeys([ADDED, *recipe.groups])))

    try:
        run.at_once(claim)
    except IntegrityError:
        raise Failure(name_is_taken(provider, recipe)) from None
    await run.committed()
    return asset


async def resolve_recipe(lifecycle: Lifecycle, recipe: Recipe) -> Resolution:
    """A name that the provider's last listing lacks may be newer than the listing."""
    provider, names = lifecycle.provider, lifecycle.names
    if _unknown(names, recipe) or not (provider.listed_at or names.accepts_any):
        await refresh_offers(lifecycle)
        names = lifecycle.names = Names.of(provider)
    if unknown := _unknown(names, recipe):
        meant = [(what, names.alias_for(what, name)) for what, name in unknown if name]
        names = Names.of(provider, {"found": await look_up(lifecycle, meant)})
    if unknown := _unknown(names, recipe):
        raise Failure(" ".join(no_such(provider, names, *each) for each in unknown))
    return _resolution(names, recipe)


def _resolution(names: Names, recipe: Recipe) -> Resolution:
    images = list(names.offers["image"])
    is_clear = len(images) == 1 or (images and names.accepts_any)
    spec = Server(
        name=recipe.name,
        image=recipe.image or (images[0] if is_clear else ""),
        flavor=recipe.flavor,
        key_name=recipe.key or None,
        user_data=recipe.user_data,
        security_groups=tuple(recipe.security_groups),
        interfaces=(
            *(Interface(network=name) for name in recipe.networks),
            *(Interface(subnet=name) for name in recipe.subnets),
        ),
        zone=recipe.zone or None,
        public=recipe.public,
        instance_profile=recipe.instance_profile or None,
        tags=recipe.tags,
    )
    return names.resolve(spec, {}, lambda *_: None)


def _unknown(names: Names, recipe: Recipe) -> list[tuple[Offering, str]]:
    return [
        (each.what, each.asked) for each in _resolution(names, recipe).names if each.used is None
    ]


def no_such(provider: Provider, names: Names, what: Offering, name: str) -> str:
    if names.is_ambiguous(what, name):
        return f'The provider {provider} has several {what}s called "{name}". Give an id.'
    offers = list(names.offers[what])
    some = f" It has {', '.join(offers[:8])}{'…' if offers[8:] else '.'}" if offers else ""
    if not name:
        return f"Say which {what} the provider {provider} is to use.{some}"
    return f'The provider {provider} has no {what} "{name}".{did_you_mean(name, offers) or some}'


def objections_to(lifecycle: Lifecycle, spec: Spec) -> Iterator[str]:
    handler = lifecycle.driver.handlers[spec.kind]
    for name in spec.model_dump(exclude_defaults=True):
        if name not in handler.honours | handler.ignored(spec):
            yield f"The provider {lifecycle.provider} cannot honour {name.replace('_', ' ')}."
    yield from (reason for _, reason in handler.objections(spec))


def name_is_taken(provider: Provider, recipe: Recipe) -> str:
    return f'The provider {provider} already has a node called "{recipe.name}".'
