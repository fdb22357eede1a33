"""Takes an asset from whatever state it is in to made, changed or gone.

Each state is stored before the call that it announces, so every method here can be cut short at
any point and simply called again.
"""

import uuid
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any, TypeVar

from django.utils import timezone

from nodes.assets.calls import ProviderRefusal, Watcher, with_retries
from nodes.assets.compare import differences, drift
from nodes.assets.mirror import node_of
from nodes.drivers.contract import Driver, Handler, Marker, State, Thing
from nodes.drivers.kinds import Server, Spec
from nodes.drivers.links import FindsByMarker
from nodes.groups import heirs
from nodes.models import AbandonedMarker, Asset, BootLog, Provider
from nodes.names import Names
from project.jobs.run import Failure, Run

T = TypeVar("T")


class Lifecycle:
    def __init__(self, run: Run, provider: Provider, driver: Driver) -> None:
        self.run = run
        self.provider = provider
        self.driver = driver
        self.watcher = Watcher(run, driver)

    @cached_property
    def names(self) -> Names:
        """Read once for all the nodes of a turn, since a site may have thousands of flavors."""
        return Names.of(self.provider)

    def new(self, spec: Spec, owner: str, label: str) -> Asset:
        """An asset that is stored when `ensure` first acts on it."""
        asset = Asset(provider_id=self.provider.id, owner=owner, label=label)
        asset.want(spec)
        return asset

    def save(self, asset: Asset) -> None:
        self.run.ledger.save(asset)
        if isinstance(asset.spec, Server):
            self.run.ledger.save(node_of(asset, self.provider, self.run.clean))

    async def ensure(self, asset: Asset, spec: Spec) -> None:
        """Ends a creation that is under way, then changes in place whatever differs."""
        if asset.state == Asset.State.CREATING:
            await self._create(asset, spec)
        if asset.state not in (Asset.State.READY, Asset.State.UPDATING):
            raise Failure(f"The {asset.kind} cannot be used: it is {asset.state}.")
        changes = differences(asset.present, spec).keys() - self._handler(asset).ignored(spec)
        if asset.answered and asset.spec == spec:
            await self._arrive(asset, await self.watcher.look(asset))
        elif changes or asset.state == Asset.State.UPDATING:
            await self._update(asset, spec, set(changes))
        elif asset.spec != spec or asset.unsure:
            asset.want(spec)
            asset.unsure = {}
            self.save(asset)

    async def remove(self, asset: Asset) -> None:
        """Deletes the thing, if there is one, and then the record."""
        if self._handler(asset).makes_nothing:
            return self.forget(asset)
        if asset.marker and not asset.outside_id:
            await self.locate(asset)
        if asset.outside_id:
            if self._may_be_late(asset):  # The delete may miss it, so the sweep looks again.
                self._abandon_marker(asset)
            before, asset.answered = asset.state, False
            self._enter(asset, Asset.State.DELETING)
            try:
                await self._ask_to_delete(asset)
            except ProviderRefusal:
                self._enter(asset, before)
                raise
            await self._see_it_go(asset)
        return self.forget(asset)

    def forget(self, asset: Asset) -> None:
        """Drops the record and leaves the thing alone."""
        self._bequeath(asset)
        self.run.ledger.delete(asset)

    def release(self, asset: Asset) -> None:
        """Keeps the thing and its record, with no owner."""
        self._bequeath(asset)
        asset.owner, asset.memo = "", {}
        self.save(asset)

    async def observe(self, asset: Asset) -> None:
        """Corrects, without storing it, the record of a change or removal that was cut short."""
        thing = await self.watcher.look(asset)
        if thing is None:
            # A link's delete may have yet to give its ends back what the link displaced.
            if not (asset.spec.is_link and asset.state == Asset.State.DELETING):
                asset.state = Asset.State.MISSING
        elif asset.state == Asset.State.DELETING:
            asset.state = Asset.State.READY if thing.state is State.READY else asset.state
        elif not asset.answered:
            untold = {name: was for name, was in asset.unsure.items() if name not in thing.actual}
            asset.unsure = untold | drift(thing.actual, asset.spec)

    async def locate(self, asset: Asset) -> Thing | None:
        """Learns what became of a `create` whose answer is not on record."""
        marker = Marker(asset.marker, asset.owner)
        find = self._handler(asset).find
        thing = await self._retrying(asset, lambda: self.run.read(find, asset.spec, marker))
        if thing:
            asset.outside_id = thing.id
        else:
            self._abandon_marker(asset)
        self.save(asset)
        return thing

    async def _create(self, asset: Asset, spec: Spec) -> None:
        try:
            thing = await self._retrying(asset, lambda: self._start(asset, spec))
        except ProviderRefusal:
            self._enter(asset, Asset.State.FAILED)
            raise
        await self._arrive(asset, thing)
        if isinstance(asset.spec, Server):
            self.run.ledger.save(BootLog(node_id=asset.id))

    async def _start(self, asset: Asset, spec: Spec) -> Thing:
        """Adopts what an earlier attempt made, or makes an attempt under a new marker."""
        thing = None
        if asset.outside_id:
            thing = await self.watcher.look(asset) or await self._settled(asset, None)
        elif asset.marker:
            thing = await self.locate(asset)
        if thing and thing.state is not State.PARTIAL:
            return thing
        if thing:
            await self._ask_to_delete(asset)
            await self._see_it_go(asset)
        self._abandon_marker(asset)
        asset.want(spec)
        asset.marker, asset.outside_id, asset.since = uuid.uuid4().hex, "", timezone.now()
        self.save(asset)
        if asset.kind == Server.kind:
            heirs.inherit(self.run, asset)
        marker = Marker(asset.marker, asset.owner)
        thing = await self.run.call(self._handler(asset).create, asset.spec, marker)
        asset.outside_id = thing.id
        asset.learn(thing.facts)
        self.save(asset)
        return thing

    def _bequeath(self, asset: Asset) -> None:
        if asset.kind == Server.kind:
            heirs.bequeath(self.run, asset)

    def _abandon_marker(self, asset: Asset) -> None:
        is_marked = not asset.spec.is_link or isinstance(self._handler(asset), FindsByMarker)
        # A create that was refused is no longer in flight.
        if asset.marker and is_marked and asset.state != Asset.State.FAILED:
            abandoned = AbandonedMarker(
                marker=asset.marker,
                provider_id=self.provider.id,
                kind=asset.kind,
                owner=asset.owner,
                wanted=asset.wanted,
            )
            self.run.ledger.save(abandoned)
        asset.marker = ""

    async def _update(self, asset: Asset, spec: Spec, changes: set[str]) -> None:
        if asset.answered:  # A provider takes no change while an earlier one is under way.
            await self.watcher.until_settled(asset, await self.watcher.look(asset))
        # Until the answer comes, each changed field may have either value. Keeping the old one
        # as present, and the state as updating, makes the next deploy send its spec either way.
        asset.unsure = {name: value for name, value in asset.present.items() if name in changes}
        asset.want(spec)
        asset.answered = False
        self._enter(asset, Asset.State.UPDATING)
        update = self._handler(asset).update
        thing = await self._retrying(asset, lambda: self.run.call(update, asset.outside_id, spec))
        asset.unsure, asset.answered = {}, True
        self.save(asset)
        await self._arrive(asset, thing)

    async def _arrive(self, asset: Asset, first_answer: Thing | None) -> None:
        thing = await self._settled(asset, first_answer)
        asset.answered = False
        if thing is None:
            self._enter(asset, Asset.State.MISSING)
            raise Failure("Somebody removed it at the provider meanwhile.")
        if thing.state is not State.READY:
            # A thing that worked before may hold data, so a failed change never condemns it.
            self._enter(asset, Asset.State.UPDATING if asset.was_ready else Asset.State.FAILED)
            raise Failure(thing.message or "The provider reports that it failed.")
        asset.learn(thing.facts)
        asset.unsure, asset.was_ready = {}, True
        self._enter(asset, Asset.State.READY)

    async def _settled(self, asset: Asset, thing: Thing | None) -> Thing | None:
        thing = await self.watcher.until_settled(asset, thing)
        while thing is None and self._may_be_late(asset):
            thing = await self.watcher.until_settled(asset, await self.watcher.look_later(asset))
        return thing

    def _may_be_late(self, asset: Asset) -> bool:
        """It is so new that a read which misses it proves nothing."""
        age = (timezone.now() - asset.since).total_seconds()
        return asset.state == Asset.State.CREATING and 0 <= age < self.driver.late_seconds

    async def _ask_to_delete(self, asset: Asset) -> None:
        delete = self._handler(asset).delete
        await self._retrying(asset, lambda: self.run.call(delete, asset.outside_id))

    async def _see_it_go(self, asset: Asset) -> None:
        thing = await self.watcher.look(asset)
        while thing:
            thing = await self.watcher.look_later(asset)
            if thing and thing.state is State.FAILED:
                raise Failure(thing.message or "The provider could not remove it.")

    def _enter(self, asset: Asset, state: str) -> None:
        if asset.state != state:
            asset.state, asset.since = state, timezone.now()
        self.save(asset)

    def _handler(self, asset: Asset) -> Handler[Any]:
        return self.driver.handlers[asset.kind]

    async def _retrying(self, asset: Asset, attempt: Callable[[], Awaitable[T]]) -> T:
        return await with_retries(self.run, asset.label, attempt)
