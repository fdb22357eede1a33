"""Gathers all that a request needs from the database, and plans it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from nodes.jobs import lifecycle_for
from nodes.models import Asset
from nodes.names import Names, Pinned
from nodes.offers import look_up, refresh_offers
from project.documents.diagnostics import Diagnostic, Position, Refusal, Severity, did_you_mean
from project.jobs.masking import Masker
from project.jobs.run import Failure, Run
from stacks.engine import secrecy, sizes
from stacks.engine.diff import same
from stacks.engine.exports import Exports
from stacks.engine.leftovers import Occasion
from stacks.engine.matching import Matcher, Target
from stacks.engine.plan import Action, Plan
from stacks.engine.planner import Planner
from stacks.engine.records import Records
from stacks.engine.request import Request
from stacks.inputs import catalogue_of, context_for, parameters_of
from stacks.language.context import Catalogue
from stacks.language.program import Program, load
from stacks.language.scope import Scope
from stacks.models import Resource, Stack, StoredBundle
from stacks.resources import SCHEMAS, TYPES


class Attempt:
    """One request, with the stack as it is now."""

    def __init__(self, run: Run, request: Request) -> None:
        network = run.job.network
        self.run = run
        self.request = request
        self.stack: Stack | None = (
            network.stacks.select_related("revision", "good_revision")
            .filter(id=request.stack_id)
            .first()
        )
        self.lifecycle = lifecycle_for(run, "provider_id")
        self.records = Records.of(self.stack)
        self.exports = Exports(network.id, request.stack_id)
        self.program: Program | None = None
        self.urls = Masker()
        """Knows the credentials in URLs, which the evaluator does not mark."""
        self._catalogue: Catalogue | None = None
        self.given: dict[str, Any] = request.parameters
        aliases = self.lifecycle.provider.aliases.values_list("what", "pattern", "target")
        self.pinned = Pinned(aliases=list(aliases))
        self.renames: list[tuple[str, str]] = []
        self.renamed: list[Resource | Asset] = []
        self.revision = self.stack.revision if self.stack else None
        self.good_revision = self.stack.good_revision if self.stack else None
        secrecy.learn_records(run.mask, self.records)
        if self.revision:
            secrecy.learn_sources(run.mask, self.revision.parameters)

    @property
    def tags(self) -> dict[str, str]:
        kept = self.revision.tags if self.revision else {}
        return kept if self.request.tags is None else self.request.tags

    @property
    def occasion(self) -> Occasion:
        stack, going_back = self.stack, self.request.action == "rollback"
        since = (stack.succeeded_at or stack.created_at) if stack and going_back else None
        return Occasion(self.request.leave, since)

    async def look_at_the_unsure(self) -> list[Asset]:
        """Learns, in memory, what became of the changes and removals that were cut short."""
        states = (Asset.State.UPDATING, Asset.State.DELETING)
        unsure = [a for a in self.records.assets.values() if a.was_ready and a.state in states]
        for look in [self.run.loop.spawn(self.lifecycle.observe(each)) for each in unsure]:
            with suppress(Failure):  # The step that needs the provider will say what is wrong.
                await look
        return unsure

    async def load(self) -> None:
        if self.request.bundle_id is None:
            return
        stored = StoredBundle.objects.filter(id=self.request.bundle_id).first()
        if stored is None:
            raise Failure("The upload has expired. Upload the template again.")
        self.bundle = stored.open()
        self.program = await self.run.read(load, self.bundle, SCHEMAS)
        self._read_catalogue()
        self.given = parameters_of(self.request, self.program, self.revision)
        files, missing = self.bundle.files, self.program.missing
        contents = self.program.library.files.values()
        secrecy.learn_urls(self.urls, [*files, *missing], *contents, self.given)
        for credential in self.urls.secrets:
            self.run.mask.add(credential)

    def _read_catalogue(self) -> None:
        """Plans are made in a thread, which must not use the database."""
        if self.program and self.program.dialect == "tosca":
            kept = self.revision.picks if self.revision else {}
            self._catalogue = catalogue_of(Names.of(self.lifecycle.provider, self.pinned), kept)

    def start(self) -> Scope | None:
        if self.program is None:
            return None
        provider, request = self.lifecycle.provider, self.request
        context = context_for(provider, request.name, request.stack_id, self.exports.importable)
        if self.program.dialect == "tosca":
            context = replace(context, catalogue=self._catalogue)
        scope = self.program.start(self.given, context)
        secrecy.learn_sources(self.run.mask, dict(scope.parameters))
        scope.run.on_secret = partial(secrecy.learn_derived, self.run.mask)
        return scope

    @cached_property
    def _target(self) -> Target:
        return Target.of(self.lifecycle.provider, self.pinned)

    def matcher(self) -> Matcher:
        matcher = Matcher(self.records, self._target, self.request.name, self.request.revisits)
        matcher.sizes, matcher.tags = self.request.sizes, self.tags
        if self.stack and self.request.action == "rollback":
            matcher.sizes = sizes.good_sizes(self.records, self.stack)
        return matcher

    async def plan(self, *, live: bool = False) -> Plan:
        """A `live` plan is for its outputs alone, as `stacks.engine.live` has them."""
        return await self.run.read(self._plan, self.matcher(), live)

    async def plan_afresh(self) -> Plan:
        """A name that the provider's last listing lacks may be newer than the listing."""
        lifecycle, provider = self.lifecycle, self.lifecycle.provider
        if self.program and provider.listed_at is None:
            picks_images = self.program.dialect == "tosca" and not provider.is_simulated
            if picks_images or lifecycle.driver.has_flavors:
                await refresh_offers(lifecycle)
            self._read_catalogue()
        plan = await self.plan()
        if plan.blocked and self._catalogue and lifecycle.driver.has_flavors:
            await refresh_offers(lifecycle)
            self._read_catalogue()
            plan = await self._plan_again()
        if unknown := {(each.what, each.asked) for each in plan.substitutions if not each.used}:
            await refresh_offers(lifecycle)
            names = Names.of(provider, self.pinned)
            still = (each for each in unknown if not names.find(*each))
            meant = {(what, names.alias_for(what, name)) for what, name in still}
            self.pinned["found"] = await look_up(lifecycle, sorted(meant))
            plan = await self._plan_again()
        return plan

    async def _plan_again(self) -> Plan:
        """With the names that the provider has told meanwhile."""
        del self._target
        return await self.plan()

    def _plan(self, matcher: Matcher, live: bool) -> Plan:
        found = list(self.program.diagnostics) if self.program else []
        if not live:  # A live plan follows a deploy, whose records are renamed already.
            found += map(self.error, self._rename_faults)
        try:
            scope = self.start()
        except Refusal as refusal:
            return Plan(self.run.mask, diagnostics=[*found, *refusal.diagnostics])
        plan = Planner(matcher, self.run.mask, live=live).plan(scope, self.occasion)
        plan.diagnostics += found
        if scope:
            plan.diagnostics += self._immutables(scope)
            kept = self.given.keys() - self.request.parameters.keys()
            plan.notes += [
                (name, "The parameter keeps its earlier value.") for name in sorted(kept)
            ]
        if not plan.blocked:
            plan.diagnostics += map(self.error, (*self._protection(), *self._surprises(plan)))
            plan.diagnostics += map(self.error, self.exports.problems(plan.exports))
            plan.diagnostics += [
                self.error(self._no_such(p)) for p in self._absent(self.request.leave)
            ]
            plan.diagnostics += [
                self.error(f'The template has no resource "{new}" to take the place of "{old}".')
                for old, new in self.request.renames
                if new in plan.dropped
            ]
        plan.notes += [(new, f"It was called {old}, and is the same.") for old, new in self.renames]
        return plan

    @cached_property
    def _rename_faults(self) -> list[str]:
        """Renaming happens once, however many plans are made: a second swap would swap back."""
        return list(self._rename())

    def _rename(self) -> Iterator[str]:
        """Renames the records in memory, and yields what is wrong with the user's renames."""
        for old, new in (*self.request.undoes, *self.request.renames):
            resources = self.records.resources
            if old in resources and not any(self.records.under(new)):
                self.renamed += self.records.rename(old, new)
                self.renames.append((old, new))
            elif (old, new) in self.request.renames and old in resources:
                yield f'"{old}" cannot become "{new}": the stack already has that resource.'
            elif (old, new) in self.request.renames and new not in resources:
                yield self._no_such(old)

    def _protection(self) -> Iterator[str]:
        if self.program is None and self.stack and self.stack.protected:
            yield self.stack.protection_message

    def _surprises(self, plan: Plan) -> Iterator[str]:
        harmful = (Action.REPLACE, Action.MAY_REPLACE)
        for path, change in plan.changes.items() if self.request.unattended else ():
            if change.action in harmful and change.type in TYPES and TYPES[change.type].kind:
                yield f"This would replace {path}. Scale it by hand, and read the plan."

    def _immutables(self, scope: Scope) -> Iterator[Diagnostic]:
        before = self.good_revision.parameters if self.good_revision else {}
        for name, parameter in self.program.parameters.items() if self.program else ():
            if (
                parameter.immutable
                and name in before
                and not same(before[name], scope.parameters[name])
            ):
                message = f'The parameter "{name}" is immutable, and cannot change.'
                yield Diagnostic(Severity.ERROR, parameter.position, message)

    def _absent(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if path not in self.records.resources]

    def _no_such(self, path: str) -> str:
        return f'The stack has no resource "{path}".{did_you_mean(path, self.records.resources)}'

    def error(self, message: str) -> Diagnostic:
        file = self.bundle.entry if self.program else self.request.name
        return Diagnostic(Severity.ERROR, Position(file), message)
