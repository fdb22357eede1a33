"""What exists, by the providers' word and Stackyard's records, and in a test what would."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeAlias, TypeVar

from django.db.models import Q
from django.utils import timezone

from nodes.assets.calls import ProviderRefusal, with_retries
from nodes.assets.lifecycle import Lifecycle
from nodes.control.discovery import asset_of
from nodes.control.models import Sighting
from nodes.drivers.contract import Marker
from nodes.drivers.kinds import Attachment, Server, Spec, Volume
from nodes.drivers.listing import ListsVolumes
from nodes.models import IN_NO_STACK, Asset, Provider, is_in_no_stack
from nodes.names import Resolution
from nodes.profiles.resolving import provider_meant
from project.errors import Refused
from project.jobs.loop import Promise, Work
from project.jobs.run import Failure, Run

T = TypeVar("T")
Listing: TypeAlias = dict[tuple[str, str], list[Asset]]
"""Unsaved assets, by kind and name. An attachment goes by the name of its volume."""

ALL_ON_RECORD = ("containers", "servers")
"""The drivers that hold only what Stackyard put there."""


@dataclass
class Found:
    """A server, a volume or an attachment."""

    lifecycle: Lifecycle
    asset: Asset
    """Unsaved for a thing that was made elsewhere, or that a test foresees."""
    id: str
    is_recorded: bool = False
    exists: bool = True
    """False where only the record is left."""

    @property
    def provider(self) -> Provider:
        return self.lifecycle.provider

    @property
    def keeper(self) -> str:
        """Who alone may change it, if a state may not."""
        if self.asset.provider_id != self.provider.id:
            return "another provider of the same account"
        return "" if is_in_no_stack(self.asset.owner) else "a stack"

    @property
    def is_unfinished(self) -> bool:
        return self.is_recorded and not self.keeper and self.asset.state == Asset.State.CREATING

    def refuse_kept(self, called: str) -> None:
        if self.keeper:
            raise Refused(f"{called} belongs to {self.keeper}, and changes only through it.")

    async def removed_by(self, removal: Callable[[Lifecycle], Work[None]]) -> None:
        try:
            await removal(self.lifecycle)
        except ProviderRefusal:
            if not self.is_recorded:  # It was only recorded in order to go.
                self.lifecycle.forget(self.asset)
            raise


@dataclass
class World:
    run: Run
    coming: defaultdict[tuple[str, str], list[Found]] = field(
        default_factory=lambda: defaultdict(list)
    )
    going: set[str] = field(default_factory=set)
    resolutions: dict[tuple[str, str], Promise[Resolution]] = field(default_factory=dict)
    """By provider and recipe, which many nodes share."""
    _listings: dict[tuple[str, str], Promise[Listing]] = field(default_factory=dict)

    @cached_property
    def lifecycles(self) -> dict[str, Lifecycle]:
        providers = self.run.job.network.providers.all()
        return {each.name: Lifecycle(self.run, each, each.connect()) for each in providers}

    def at(self, provider: str) -> Lifecycle:
        if provider not in self.lifecycles:
            provider = provider_meant(self.run.job.network, provider).name
        return self.lifecycles[provider]

    def foresee(self, coming: Iterable[Found], going: Iterable[Found]) -> None:
        self.going.update(each.id for each in going)
        for each in coming:
            self.coming[each.asset.kind, each.asset.label].append(each)

    async def find(
        self, kind: str, name: str, provider: str | None = None, *, home: str | None = None
    ) -> list[Found]:
        """On that provider, or else on all. `home` is where it would be made."""
        places = [self.at(provider)] if provider else list(self.lifecycles.values())
        listings = [self._listing(each, kind) for each in places]
        found: dict[tuple[str, str], Found] = {}
        for lifecycle, listing in zip(places, listings, strict=True):
            try:
                listed = (await listing).get((kind, name), [])
            except Failure:
                here = _on_record(lifecycle, kind, name)
                is_concerned = lifecycle.provider.name == home if home else provider or here
                if is_concerned or lifecycle.provider.driver not in ALL_ON_RECORD:
                    raise
            else:
                here = await _reconcile(lifecycle, kind, name, listed)
            for each in here:
                # Two providers may share an account. The one with the record speaks for it.
                key = lifecycle.provider.driver, each.id
                if key not in found or each.asset.provider_id == lifecycle.provider.id:
                    found[key] = each
        coming = [each for each in self.coming[kind, name] if each.lifecycle in places]
        return [each for each in (*found.values(), *coming) if each.id not in self.going]

    async def attachments(self, name: str, volume: Found) -> list[Found]:
        return [
            each
            for each in await self.find(Attachment.kind, name, volume.provider.name)
            if each.asset.wanted["volume"] == volume.id
            and each.asset.wanted["server"] not in self.going
        ]

    async def server(self, lifecycle: Lifecycle, server_id: str) -> tuple[str, Found | None]:
        """Its name, and its record if it has one."""
        records = Asset.objects.filter(provider__driver=lifecycle.provider.driver, kind=Server.kind)
        for asset in records.filter(outside_id=server_id).select_related("node"):
            return asset.node.name, Found(lifecycle, asset, server_id, is_recorded=True)
        listed = await self._listing(lifecycle, Server.kind)
        others = [each.asset for some in self.coming.values() for each in some]
        others += [each for some in listed.values() for each in some]
        return next((a.label for a in others if a.outside_id == server_id), server_id), None

    def _listing(self, lifecycle: Lifecycle, kind: str) -> Promise[Listing]:
        """Each provider is asked once."""
        ask = _servers if kind == Server.kind else _volumes
        if (key := (lifecycle.provider.name, ask.__name__)) not in self._listings:
            self._listings[key] = self.run.loop.spawn(ask(lifecycle))
        return self._listings[key]


def stand_in(lifecycle: Lifecycle, spec: Spec, name: str, outside_id: str) -> Asset:
    asset = lifecycle.new(spec, "", name)
    asset.state, asset.was_ready, asset.outside_id = Asset.State.READY, True, outside_id
    return asset


async def _ask(lifecycle: Lifecycle, question: Callable[[], T]) -> T:
    run, provider = lifecycle.run, lifecycle.provider
    try:
        return await with_retries(run, provider.name, partial(run.read, question), tries=3)
    except Failure as error:
        raise Failure(f"The provider {provider} could not be asked what it has. {error}") from None


async def _servers(lifecycle: Lifecycle) -> Listing:
    provider = lifecycle.provider
    listing: Listing = defaultdict(list)
    if provider.driver != "servers":
        machines = await _ask(lifecycle, lifecycle.driver.discover)
        late_duplicates = set(provider.abandoned_markers.values_list("marker", flat=True))
        for each in machines:
            if each.attempt not in late_duplicates:
                listing[Server.kind, each.name].append(
                    asset_of(Sighting.of(provider, each), each.image)
                )
    return listing


async def _volumes(lifecycle: Lifecycle) -> Listing:
    listing: Listing = defaultdict(list)
    if isinstance(handler := lifecycle.driver.handlers.get(Volume.kind), ListsVolumes):
        for each in await _ask(lifecycle, handler.volumes):
            specs: dict[str, Spec] = {each.id: Volume(name=each.name, size=each.size)}
            for link, server in each.attachments.items():
                specs[link] = Attachment(volume=each.id, server=server)
            for outside_id, spec in specs.items():
                asset = stand_in(lifecycle, spec, each.name, outside_id)
                listing[spec.kind, each.name].append(asset)
    return listing


async def _reconcile(
    lifecycle: Lifecycle, kind: str, name: str, listed: Sequence[Asset]
) -> list[Found]:
    """The listing may be older than the records, so a thing that only one of them has is read."""
    unrecorded = {each.outside_id: each for each in listed}
    found = []
    for asset in _records(lifecycle.provider, kind, name, list(unrecorded)):
        outside_id = asset.outside_id or await _made_under_marker(lifecycle, asset)
        exists = bool(unrecorded.pop(outside_id, None)) or await _is_there(lifecycle, asset)
        found.append(Found(lifecycle, asset, outside_id or str(asset.id), True, exists))
    for asset in unrecorded.values():
        if await lifecycle.watcher.look(asset):
            found.append(Found(lifecycle, asset, asset.outside_id))
    return found


def _on_record(lifecycle: Lifecycle, kind: str, name: str) -> list[Found]:
    return [
        Found(lifecycle, each, each.outside_id or str(each.id), is_recorded=True)
        for each in lifecycle.provider.assets.filter(kind=kind)
        if each.wanted.get("name", each.label) == name
    ]


def _records(provider: Provider, kind: str, name: str, ids: Sequence[str]) -> list[Asset]:
    # A stack's label is not the thing's name, and a thing that is being made has no id yet.
    named = Q(node__name=name) if kind == Server.kind else ~IN_NO_STACK & Q(outside_id="")
    wanted = Q(provider=provider) & (named | (IN_NO_STACK & Q(label=name)))
    if ids:
        wanted |= Q(provider__driver=provider.driver, outside_id__in=ids)
    return [
        each
        for each in Asset.objects.filter(wanted, kind=kind)
        if each.outside_id in ids or each.wanted.get("name", each.label) == name
    ]


async def _made_under_marker(lifecycle: Lifecycle, asset: Asset) -> str:
    find, marker = lifecycle.driver.handlers[asset.kind].find, Marker(asset.marker, asset.owner)
    thing = await _ask(lifecycle, partial(find, asset.spec, marker)) if asset.marker else None
    return thing.id if thing else ""


async def _is_there(lifecycle: Lifecycle, asset: Asset) -> bool:
    if not asset.outside_id:
        return asset.state == Asset.State.CREATING
    is_new = (timezone.now() - asset.since).total_seconds() < lifecycle.driver.late_seconds
    is_existing = lifecycle.provider.driver == "servers"
    return is_new or is_existing or bool(await lifecycle.watcher.look(asset))
