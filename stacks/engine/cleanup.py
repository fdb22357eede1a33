"""Removes what a deploy no longer needs, each thing after all that depended on it."""

import graphlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping

from project.jobs.graph import Steps
from project.jobs.run import Run
from stacks.engine.disposal import Disposal
from stacks.engine.farewells import needed_for_farewells, server_of
from stacks.engine.leftovers import Fate, Occasion, is_retained
from stacks.engine.order import WAYS_IN, gates_among
from stacks.engine.progress import Progress, report
from stacks.engine.records import Declared, Records, Version, parent_of
from stacks.models import Resource, SignalHandle

# A resource's step is named by its path. One with members or things has a step before them too.
START = " (start)"


class Cleanup:
    def __init__(
        self,
        run: Run,
        records: Records,
        disposal: Disposal,
        fates: Mapping[str, Fate],
        staying: Mapping[str, Declared],
        occasion: Occasion,
    ) -> None:
        self._run = run
        self._records = records
        self._disposal = disposal
        self._fates = fates
        self._staying = staying
        self._assets = {
            f"{records.assets[key].label} ({key})": records.assets[key] for key in fates
        }
        touched = {asset.label for asset in self._assets.values()}
        self._resources = {
            path: resource
            for path, resource in records.resources.items()
            if path not in staying or path in touched or len(resource.versions) > 1
        }
        self._farewells = {
            path: due
            for path, resource in self._resources.items()
            if (
                due := [
                    version
                    for version in self._going(resource)
                    if "farewell" in version["drawn"]
                    if not is_retained(path, version, records, staying, occasion)
                ]
            )
        }

    async def run(self, phase: str) -> None:
        await Steps(self._run).graph(self._order(), self._step, self._skip, f"{phase}remove ")

    def _order(self) -> dict[str, set[str]]:
        inside = defaultdict(list)
        needs = {
            path: {need for version in self._going(each) for need in version["needs"]}
            for path, each in self._resources.items()
        }
        for name, asset in self._assets.items():
            if asset.label in needs:
                inside[asset.label].append(name)
                needs[asset.label].update(asset.memo["needs"])
        for path in self._resources:
            if parent_of(path) in needs:
                inside[parent_of(path)].append(path)
        gates = gates_among(self._resources.values())
        needs |= {gate: gates[gate] for gate in gates.keys() & set().union(*needs.values())}

        def first_step(name: str) -> str:
            return name + START if name in inside else name

        after: dict[str, set[str]] = {
            name: set() for name in (*needs, *self._assets, *map(first_step, inside))
        }
        for path, names in inside.items():
            after[path].update(names)
            for name in names:
                after[first_step(name)].add(path + START)
        by_id = {asset.outside_id: name for name, asset in self._assets.items()}
        for name, asset in self._assets.items():
            for used in asset.spec.uses().keys() & by_id.keys() - {asset.outside_id}:
                after[by_id[used]].add(name)
        declared = {
            (first_step(need), path)
            for path, each in needs.items()
            for need in each
            if need in needs
        }
        declared |= {(first_step(need), path) for need, path in self._needed_for_farewells()}
        hosts = {
            (by_id[server_id], path)
            for path, due in self._farewells.items()
            for server_id in by_id.keys() & map(server_of, due)
        }
        for later, earlier in declared | hosts:
            after[later].add(earlier)
        _break_circles(after, declared)
        return after

    def _needed_for_farewells(self) -> Iterator[tuple[str, str]]:
        # Another template of the stack may hold the way in, and say nothing of who needs it.
        ways_in = [name for name, asset in self._assets.items() if isinstance(asset.spec, WAYS_IN)]
        yield from itertools.product(ways_in, self._farewells)
        if self._staying and self._farewells:
            yield from needed_for_farewells(self._records, self._farewells, self._resources)

    def _going(self, resource: Resource) -> list[Version]:
        versions: list[Version] = resource.versions
        return versions[:-1] if resource.path in self._staying else versions

    async def _step(self, name: str) -> None:
        if name in self._assets:
            await self._remove_asset(name)
        elif name in self._resources:
            if name in self._farewells:
                await self._say_farewells(self._resources[name])
            self._close(self._resources[name])
        elif (path := name.removesuffix(START)) in self._resources and path not in self._staying:
            Progress(self._run, self._resources[path], "DELETE").begin()

    async def _say_farewells(self, resource: Resource) -> None:
        stays = resource.path in self._staying
        with Progress(self._run, resource, "UPDATE" if stays else "DELETE") as progress:
            if not stays:
                progress.begin()
            for version in reversed(self._farewells[resource.path]):
                await self._disposal.farewells.say(resource, version)

    async def _remove_asset(self, name: str) -> None:
        asset = self._assets[name]
        resource = self._resources.get(asset.label)
        removal = self._disposal.dispose(asset, self._fates[str(asset.id)])
        if resource is None:
            return await removal
        with Progress(self._run, resource, "UPDATE" if asset.label in self._staying else "DELETE"):
            await removal
        if asset.label in self._staying and self._fates[str(asset.id)] is not Fate.RETAIN:
            self._run.event(asset.label, "", f"Removed the old {asset.kind} {asset.outside_id}.")
        return None

    def _close(self, resource: Resource) -> None:
        if handles := [each["id"] for each in self._going(resource) if "token" in each["drawn"]]:
            self._run.ledger.then(SignalHandle.objects.filter(id__in=handles).delete)
        if resource.path in self._staying:
            resource.versions = resource.versions[-1:]
            self._run.ledger.save(resource)
            return
        del self._records.resources[resource.path]
        self._run.ledger.delete(resource)
        if resource.versions:
            self._run.event(resource.path, "DELETE_COMPLETE")

    def _skip(self, name: str) -> None:
        resource = self._resources.get(name)
        if resource and name not in self._staying and resource.status != "DELETE_FAILED":
            reason = (
                "Cancelled." if self._run.cancelled else "Something that needs it is still there."
            )
            report(self._run, resource, "DELETE_SKIPPED", reason)


def _break_circles(after: dict[str, set[str]], declared: set[tuple[str, str]]) -> None:
    """Leftovers of several revisions may have been declared to need each other. What one thing
    really uses of another then outranks what a template once said."""
    while True:
        try:
            return graphlib.TopologicalSorter(after).prepare()
        except graphlib.CycleError as error:
            edges = [(later, earlier) for earlier, later in itertools.pairwise(error.args[1])]
            later, earlier = next((edge for edge in edges if edge in declared), edges[0])
            after[later].remove(earlier)
