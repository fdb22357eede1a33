"""Runs the DELETE actions of software, while its server and the way to that are still there."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, partial

from nodes.assets.lifecycle import Lifecycle
from nodes.models import Asset
from project.jobs.loop import Promise
from stacks.engine.order import gates_among, reachable
from stacks.engine.records import Records, Version, parent_of
from stacks.models import Resource
from stacks.software import Errand, say_farewell


class Farewells:
    def __init__(self, lifecycle: Lifecycle, records: Records) -> None:
        self._lifecycle = lifecycle
        self._records = records
        self._under_way: dict[str, Promise[None]] = {}

    def say(self, resource: Resource, version: Version) -> Promise[None]:
        run = self._lifecycle.run
        if version["id"] not in self._under_way:
            save = partial(run.ledger.save, resource)
            errand = Errand(self._lifecycle, resource.path, version["drawn"], save)
            work = say_farewell(errand, self._records.assets)
            self._under_way[version["id"]] = run.loop.spawn(work)
        return self._under_way[version["id"]]

    async def before_losing(self, server: Asset) -> None:
        """For a server that must go before its successor comes. What came last goes first."""
        due = [
            (version["drawn"]["farewell"]["since"], resource, version)
            for resource in self._records.resources.values()
            for version in resource.versions
            if "farewell" in version["drawn"] and server_of(version) == server.outside_id
            if version["declared"].get("replace_policy") != "Retain"
        ]
        for _, resource, version in sorted(due, key=lambda each: -each[0]):
            await self.say(resource, version)


def server_of(version: Version) -> str:
    """The outside id of the server on which its farewell runs."""
    return str(version["drawn"]["farewell"]["task"]["inputs"]["deploy_server_id"])


def needed_for_farewells(
    records: Records, paths: Collection[str], going: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Pairs of one of `going` and one of `paths` that needs it, however indirectly: a group or a
    nested stack that stays may be what waits, or what is waited for."""
    needs = {
        path: {need for version in resource.versions for need in version["needs"]}
        for path, resource in records.resources.items()
    }
    edges = defaultdict(set, {path: set(each) for path, each in needs.items()})
    edges.update(gates_among(records.resources.values()))
    for path in needs:
        edges[parent_of(path)].add(path)

    @cache
    def behind(path: str) -> set[str]:
        if not path:
            return set()
        own = {each for each in reachable(needs.get(path, set()), edges) if each in going}
        return own | behind(parent_of(path))

    return ((need, path) for path in paths for need in behind(path) - {path})
