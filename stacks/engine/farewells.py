"""Runs the DELETE actions of software, while its server and the way to that are still there."""

from functools import partial

from nodes.assets.lifecycle import Lifecycle
from nodes.models import Asset
from project.jobs.loop import Promise
from stacks.engine.records import Records, Version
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
            (farewell["since"], resource, version)
            for resource in self._records.resources.values()
            for version in resource.versions
            if (farewell := version["drawn"].get("farewell"))
            if farewell["task"]["inputs"]["deploy_server_id"] == server.outside_id
            if version["declared"].get("replace_policy") != "Retain"
        ]
        for _, resource, version in sorted(due, key=lambda each: -each[0]):
            await self.say(resource, version)
