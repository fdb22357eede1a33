"""Flavor work that needs a provider.

A network's members see its jobs, so no title, event or error here names a flavor.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from django.core.exceptions import ValidationError

from nodes.assets.calls import ProviderRefusal, with_retries
from nodes.drivers.contract import Definition, Publisher
from nodes.flavors import actions, uses
from nodes.flavors.entries import Entry
from nodes.flavors.planning import Catalogue, Change, Listing, Plan, failure, fields_of
from nodes.jobs import lifecycle_for
from nodes.models import Flavor
from nodes.offers import refresh_offers
from nodes.states.state import Outcome
from project.errors import Refused
from project.jobs.registry import register
from project.jobs.run import Failure, Run

T = TypeVar("T")


class Exchange:
    """Every turn starts from a new listing, so it finishes what an earlier one left half done."""

    def __init__(self, run: Run) -> None:
        self.run, self.lifecycle = run, lifecycle_for(run)
        self.provider, self.driver = self.lifecycle.provider, self.lifecycle.driver
        self.test: bool = run.job.payload.get("test", False)
        self.outcomes: dict[str, Outcome] = run.job.result.setdefault("outcomes", {})
        self._obstacle: str | None = None

    async def ask(self, function: Callable[..., T], *arguments: Any) -> T:
        ask = partial(self.run.read, function, *arguments)
        return await with_retries(self.run, self.provider.name, ask)

    async def listing(self) -> Listing:
        return Listing(self.provider, await self.ask(self.driver.list_flavors))

    async def settle(self, name: str, make_plan: Callable[[], Plan], publish: bool = True) -> None:
        if name in self.outcomes:
            return
        try:
            plan = make_plan()
            if publish and self.driver.publisher:
                await self._publish(self.driver.publisher, plan)
            if plan.here and not self.test:
                self.run.at_once(plan.store)
            self.outcomes[name] = plan.outcome(self.provider, self.test)
        except (Refused, ValidationError, ProviderRefusal) as error:
            self.outcomes[name] = failure(name, error)

    async def _publish(self, publisher: Publisher, plan: Plan) -> None:
        old, new = plan.there.old, plan.there.new
        if self._obstacle is None:
            self._obstacle = await self.ask(publisher.obstacle)
        if plan.there and self._obstacle:
            raise Refused(self._obstacle)
        if old and not new and (servers := await self.ask(publisher.servers, old["id"])):
            raise Refused(f"On {self.provider} it is in use by {uses.some(list(servers))}.")
        if self.test or self._obstacle:
            return
        # No listing tells whether a private one was opened to the project before a crash.
        if new and (plan.there or not new["is_public"]):
            await self._call(publisher.put, Definition(name=plan.name, **new))
        elif old and not new:
            await self._call(publisher.remove, old["id"])

    async def _call(self, function: Callable[[T], None], argument: T) -> None:
        self.run.remember()
        call: Callable[[], Awaitable[None]] = partial(self.run.call, function, argument)
        await with_retries(self.run, self.provider.name, call)

    async def finish(self) -> None:
        self.run.remember()
        if not self.test:
            await refresh_offers(self.lifecycle)
        if failed := sum(each["result"] is False for each in self.outcomes.values()):
            raise Failure(f"{failed} of {len(self.outcomes)} flavors failed.")


@register.job(actions.APPLY)
async def apply(run: Run) -> None:
    exchange = Exchange(run)
    listing, catalogue = await exchange.listing(), Catalogue(exchange.provider)

    def plan_for(entry: Entry) -> Plan:
        plan = catalogue.plan(entry, listing.by_name.get(entry.name))
        plan.there = listing.change(entry.name, plan.here.new, "id" in entry.fields)
        return plan

    for entry in map(Entry.model_validate, run.job.payload["entries"]):
        await exchange.settle(entry.name, partial(plan_for, entry))
    await exchange.finish()


@register.job(actions.PUBLISH)
async def publish(run: Run) -> None:
    exchange = Exchange(run)
    listing = await exchange.listing()

    def plan_for(flavor: Flavor) -> Plan:
        fields = flavor.as_json()
        there = listing.change(flavor.name, fields, id_matters=False)
        return Plan(flavor.name, None, Change(fields, fields), there=there)

    for flavor in Flavor.objects.filter(pk__in=run.job.payload["flavors"]):
        await exchange.settle(flavor.name, partial(plan_for, flavor))
    await exchange.finish()


@register.job(actions.DISCOVER)
async def discover(run: Run) -> None:
    exchange = Exchange(run)
    listing, catalogue = await exchange.listing(), Catalogue(exchange.provider)
    for name, listed in listing.by_name.items():
        if not listed.of_a_stack:
            entry = Entry(name=name, fields=fields_of(listed))
            await exchange.settle(name, partial(catalogue.plan, entry), publish=False)
    for name in exchange.provider.flavors.values_list("name", flat=True):
        comment = f"{exchange.provider} does not have it. It is kept in Stackyard."
        exchange.outcomes.setdefault(
            name, Outcome(name=name, result=True, changes={}, comment=comment)
        )
    await exchange.finish()
