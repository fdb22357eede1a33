"""Gets rid of one asset, as its fate says."""

from collections.abc import Collection

from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.kinds import Snapshot
from nodes.models import Asset
from project.jobs.loop import Promise
from project.jobs.run import Failure
from stacks.engine.farewells import Farewells
from stacks.engine.leftovers import Fate, destroys_data
from stacks.engine.records import Records


class Disposal:
    def __init__(
        self, lifecycle: Lifecycle, records: Records, may_destroy: Collection[str]
    ) -> None:
        """`may_destroy` has the ids of the assets whose data the user agreed to lose."""
        self.gone: list[Asset] = []
        self.farewells = Farewells(lifecycle, records)
        self._lifecycle = lifecycle
        self._run = lifecycle.run
        self._records = records
        self._may_destroy = may_destroy
        self._under_way: dict[str, Promise[None]] = {}

    def is_going(self, asset: Asset) -> bool:
        return str(asset.id) in self._under_way

    def dispose(self, asset: Asset, fate: Fate) -> Promise[None]:
        """Several steps may ask for the same asset; the work is done once."""
        key = str(asset.id)
        if key not in self._under_way:
            self._under_way[key] = self._run.loop.spawn(self._dispose(asset, fate))
        return self._under_way[key]

    def snapshots_under_way(self) -> set[str]:
        """The ids of the snapshots that an earlier turn of this job began."""
        job = str(self._run.job.id)
        return {key for key, asset in self._records.assets.items() if asset.memo.get("job") == job}

    async def _dispose(self, asset: Asset, fate: Fate) -> None:
        agreed = str(asset.id) in self._may_destroy or asset.created_at >= self._run.job.created_at
        if destroys_data(asset, fate) and not agreed:
            raise Failure(f"The {asset.kind} holds data whose loss the plan did not show.")
        if fate is Fate.RETAIN and (asset.marker or asset.outside_id):
            self._run.event(asset.label, "", f"The {asset.kind} {asset.outside_id} stays behind.")
            self._lifecycle.release(asset)
        elif asset.state == Asset.State.MISSING and asset.was_ready:
            self._lifecycle.forget(asset)
        else:
            if fate is Fate.SNAPSHOT:
                await self._snapshot(asset)
            await self._lifecycle.remove(asset)
        self._records.drop(asset)
        self.gone.append(asset)

    async def _snapshot(self, volume: Asset) -> None:
        """A snapshot from an earlier job would be out of date, so each job takes its own."""
        job, key = str(self._run.job.id), f"snapshot:{volume.id}"
        if volume.memo.get("snapshot_in") == job or volume.state == Asset.State.DELETING:
            return
        if not await self._lifecycle.watcher.look(volume):
            return
        spec = Snapshot(name=f"{volume.wanted['name']}-final", volume=volume.outside_id)
        snapshot = next((a for a in self._records.assets_of(key) if a.memo["job"] == job), None)
        if snapshot is None:
            snapshot = self._lifecycle.new(spec, volume.owner, volume.label)
            snapshot.memo = {"version": key, "part": "snapshot", "needs": [], "job": job}
            self._records.add(snapshot)
        await self._lifecycle.ensure(snapshot, spec)
        self._records.drop(snapshot)
        self._lifecycle.release(snapshot)
        volume.memo["snapshot_in"] = job
        self._lifecycle.save(volume)
        self._run.event(volume.label, "", f"Kept the snapshot {snapshot.outside_id}.")
