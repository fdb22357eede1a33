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
from nodes.flavors.planning import HERE, Catalogue, Change, Listing, Plan, failure, fields_of
from nodes.jobs import lifecycle_for
from nodes.models import Flavor
from nodes.offers import refresh_offers
from nodes.states.state import Outcome
from project.errors import Refused
from project.jobs.registry import register
from project.jobs.run import Cancelled, Failure, Run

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
        publisher, done = self.driver.publisher if publish else None, list[str]()
        try:
            plan = make_plan()
            if publisher:
                await self._check(publisher, plan)
            if not self.test:
                await self._carry_out(None if self._obstacle else publisher, plan, done)
            self.outcomes[name] = plan.outcome(self.provider, self.test)
        except (Refused, ValidationError, ProviderRefusal) as error:
            self.outcomes[name] = failure(name, error, *done)
        except (Cancelled, Failure) as error:
            if done:  # The job ends here, with this flavor half done.
                self.outcomes[name] = failure(name, error, *done)
                self.run.remember()
            raise

    async def _check(self, publisher: Publisher, plan: Plan) -> None:
        if self._obstacle is None:
            self._obstacle = await self.ask(publisher.obstacle)
        if plan.there and self._obstacle:
            raise Refused(self._obstacle)
        if (old := plan.there.old) and not plan.there.new:
            servers = list(await self.ask(publisher.servers, old["id"]))
            if users := servers or uses.naming_on(self.provider, plan.name, old["id"]):
                raise Refused(f"On {self.provider} it is in use by {uses.some(users)}.")

    async def _carry_out(self, publisher: Publisher | None, plan: Plan, done: list[str]) -> None:
        """A flavor comes to Stackyard last and leaves it first, in a commit that refuses one in
        use. So Stackyard never keeps one that the provider lacks."""
        old, new = plan.there.old, plan.there.new
        # No listing tells whether a private one was opened to the project before a crash.
        if publisher and new and (plan.there or not new["is_public"]):
            await self._call(publisher.put, Definition(name=plan.name, **new))
            done += plan.there.told(f"on {self.provider}")
        if plan.here:
            self.run.at_once(plan.store)
            done += plan.here.told(HERE)
        if publisher and old and not new:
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
        plan = catalogue.plan_afresh(entry, listing.by_name.get(entry.name))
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
            await exchange.settle(name, partial(catalogue.plan_afresh, entry), publish=False)
    for name in exchange.provider.flavors.values_list("name", flat=True):
        comment = f"{exchange.provider} does not have it. It is kept in Stackyard."
        exchange.outcomes.setdefault(
            name, Outcome(name=name, result=True, changes={}, comment=comment)
        )
    await exchange.finish()
