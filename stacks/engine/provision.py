"""Gives one resource its things, making way for them where it must."""

import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import cast

from nodes.assets.boot import check_ssh, follow_boot
from nodes.assets.calls import with_retries
from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.contract import Facts, Thing
from nodes.drivers.kinds import Association, Server
from nodes.models import Asset, BootLog
from nodes.reach.visits import was_reached
from project.jobs.loop import Promise
from project.jobs.run import Failure
from stacks.engine.disposal import Disposal
from stacks.engine.leftovers import Fate
from stacks.engine.matching import USABLE, Matcher, Part
from stacks.engine.objections import objections
from stacks.engine.progress import Progress
from stacks.engine.records import Version
from stacks.language.values import Value, revealed
from stacks.resources.base import Instance, Made

MOVING = frozenset({"floating_address", "links"})
BOOT_GRACE_SECONDS = 60
"""How long a deploy that is otherwise done waits to see how user data ends."""


class Provisioner:
    def __init__(
        self,
        lifecycle: Lifecycle,
        matcher: Matcher,
        disposal: Disposal,
        owner: str,
        planned: Mapping[str, Fate],
    ) -> None:
        """`planned` has the assets that the plan showed as going, by id."""
        self.kept: set[str] = set()
        self._lifecycle = lifecycle
        self._run = lifecycle.run
        self._matcher = matcher
        self._records = matcher.records
        self._disposal = disposal
        self._owner = owner
        self._planned = planned
        self._boots: list[Promise[None]] = []
        self._errands: list[Promise[None]] = []
        self._has_failed = False
        self._stop_watching_at = float("inf")
        self._built: Promise[None] = Promise(self._run.loop)
        self._booting = set(
            BootLog.objects.filter(
                node__owner=owner,
                node__created_at__gte=self._run.job.created_at,
                status=BootLog.Status.RUNNING,
            ).values_list("node_id", flat=True)
        )
        self._servers: defaultdict[str | None, set[Asset]] = defaultdict(set)
        """By their own ids, and by those of what they use, such as ports."""
        for asset in self._records.assets.values():
            self._index(asset)

    async def provide(self, it: Instance, version: Version, progress: Progress) -> None:
        for part in self._matcher.parts(it):
            for invalid in objections(part, it.type, self._matcher.target):
                raise invalid
            asset = part.asset
            if asset is None or self._disposal.is_going(asset):
                asset = self._new_asset(part, version, progress.resource.path)
            self.kept.add(str(asset.id))
            self._note(asset, needs=version["needs"], asked=part.resolution.asked)
            is_new = not asset.was_ready
            if part.needs_work or is_new:
                progress.begin()
                await self._make_way(asset, part)
            await self._lifecycle.ensure(asset, part.spec)
            self._index(asset)
            if isinstance(part.spec, Server) and (is_new or asset.id in self._booting):
                self._boots.append(self._run.loop.spawn(self._watch_boot(asset, is_new)))
            if isinstance(part.spec, Association) and asset.since >= self._run.job.created_at:
                await self.follow_addresses(part.spec)
            it.made[part.name] = Made(asset.outside_id, asset.wanted, cast(Facts, asset.facts))

    async def look_up(self, it: Instance, path: str, external_id: Value) -> None:
        """A resource with an `external_id` is read, and never changed or removed."""
        outside_id, driver = str(revealed(external_id)), self._lifecycle.driver
        if it.type.kind is None:
            it.drawn["external"] = {"id": external_id, "spec": {}, "facts": {}}
            return
        if (handler := driver.handlers.get(it.type.kind.kind)) is None:
            raise Failure("This provider has nothing of this type that an external_id could name.")
        read = partial(self._run.read, handler.read, [outside_id])
        thing = (await with_retries(self._run, path, read)).get(outside_id)
        if thing is None and not driver.accepts_any_name:
            raise Failure(f'The provider has nothing with the id "{outside_id}".')
        thing = thing or Thing(outside_id)
        it.drawn["external"] = {"id": external_id, "spec": dict(thing.actual), "facts": thing.facts}

    async def follow_addresses(self, link: Association | None = None) -> None:
        """A public address has come to a server, or with None, has left some."""
        near = (
            self._servers[link.server] | self._servers[link.port]
            if link
            else set().union(*self._servers.values())
        )
        servers = [
            asset
            for asset in near
            if self._records.has(asset) and asset.was_ready and _is_concerned(asset, link)
        ]
        looks = [self._run.loop.spawn(self._lifecycle.watcher.look(each)) for each in servers]
        for server, look in zip(servers, looks, strict=True):
            if (thing := await look) and self._records.has(server):
                facts = {key: each for key, each in server.facts.items() if key not in MOVING}
                facts |= {key: each for key, each in thing.facts.items() if key in MOVING}
                if facts != server.facts:
                    server.facts = facts
                    self._lifecycle.save(server)

    def alongside(self, attempt: Callable[[], Awaitable[bool]]) -> None:
        self._errands.append(self._run.loop.spawn(self._keep_trying(attempt)))

    async def _keep_trying(self, attempt: Callable[[], Awaitable[bool]]) -> None:
        began = time.monotonic()
        while not await attempt() and not self._has_failed:
            await self._run.sleep(min(0.3 + (time.monotonic() - began) / 10, 4))

    async def end_boot_watch(self, *, patiently: bool) -> None:
        self._has_failed = not patiently
        for errand in self._errands:
            await errand.ignoring_errors()
        self._stop_watching_at = time.monotonic() + (BOOT_GRACE_SECONDS if patiently else 0)
        self._built.settle()
        while self._boots:
            await self._boots.pop().ignoring_errors()
        for errand in self._errands if patiently else ():
            errand.result()

    def _index(self, asset: Asset) -> None:
        if asset.kind == Server.kind:
            for end in (asset.outside_id, *asset.spec.uses()):
                self._servers[end].add(asset)

    def _new_asset(self, part: Part, version: Version, path: str) -> Asset:
        asset = self._lifecycle.new(part.spec, self._owner, path)
        asset.memo = {"version": version["id"], "part": part.name, "needs": []}
        self._records.add(asset)
        return asset

    def _note(self, asset: Asset, **memo: object) -> None:
        if asset.memo != asset.memo | memo:
            asset.memo |= memo
            if asset.marker:
                self._lifecycle.save(asset)

    async def _make_way(self, asset: Asset, part: Part) -> None:
        asset.secrets = sorted({*asset.secrets, *self._run.mask.within(_text_of(part))})
        wrecks = [
            other
            for other in self._records.assets_of(asset.memo["version"])
            if other.memo["part"] == part.name and other.state not in USABLE
        ]
        for other in wrecks + [
            a for claim in part.spec.claims() for a in self._records.claimants(claim)
        ]:
            await self._evict(other)

    async def _evict(self, asset: Asset) -> None:
        """Only what the plan showed as going goes. For the rest, the provider has the last word."""
        key = str(asset.id)
        if key in self.kept or not self._records.has(asset):
            return
        # What never came to work is no loss, and an earlier turn may have begun it after the plan.
        fate = self._planned.get(key, None if asset.was_ready else Fate.DELETE)
        if fate is None or fate is Fate.RETAIN:
            return
        for server in self._cut_off_by(asset):
            await self._disposal.farewells.before_losing(server)
        for user in self._records.users_of(asset):
            await self._evict(user)
        if key not in self.kept:
            await self._disposal.dispose(asset, fate)

    def _cut_off_by(self, going: Asset) -> list[Asset]:
        """The servers that will go, and that Stackyard can no longer reach once this has gone."""
        if not (isinstance(going.spec, Association) and self._lifecycle.driver.reach):
            return [going] if going.kind == Server.kind else []
        return [
            asset
            for key, asset in self._records.assets.items()
            if key in self._planned and key not in self.kept
            if asset.kind == Server.kind and _is_concerned(asset, going.spec)
        ]

    async def _watch_boot(self, asset: Asset, is_new: bool) -> None:
        if self._lifecycle.driver.reach:
            # A cloud's node may never answer. A chore tries it, and the deploy does not wait.
            await self._built
            if not was_reached(asset):
                return
        elif is_new and asset.facts.get("host_key"):
            await check_ssh(self._lifecycle, asset)
        await follow_boot(self._lifecycle, asset, lambda: time.monotonic() < self._stop_watching_at)


def _text_of(part: Part) -> str:
    return "\n".join(map(str, dict(part.spec).values()))


def _is_concerned(server: Asset, link: Association | None) -> bool:
    if link is None:
        return "floating_address" in server.facts
    return link.server == server.outside_id or bool(link.port and link.port in server.spec.uses())
