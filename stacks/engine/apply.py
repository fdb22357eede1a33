"""Brings each resource of a template into being, as soon as what it needs is there."""

import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial

from nodes.assets.lifecycle import Lifecycle
from project.credentials import without_credentials
from project.documents.diagnostics import Refusal
from project.jobs.graph import Steps
from project.jobs.run import Failure
from stacks.engine import secrecy, sizes, tooling
from stacks.engine.diff import declared_by
from stacks.engine.let_down import Level
from stacks.engine.matching import Matcher
from stacks.engine.objections import as_diagnostic
from stacks.engine.order import needs_of
from stacks.engine.pacing import Pace, pace_of
from stacks.engine.progress import Progress, report, row_for
from stacks.engine.provision import Provisioner
from stacks.engine.records import Declared, Version, within
from stacks.language.composites import CHAIN
from stacks.language.composites.groups import Group
from stacks.language.scope import Definition, Resolved
from stacks.language.values import Value, masked
from stacks.models import Resource, Stack
from stacks.resources.base import Instance, Invalid, Work


class Builder:
    def __init__(
        self,
        lifecycle: Lifecycle,
        stack: Stack,
        matcher: Matcher,
        provisioner: Provisioner,
        replaceable: Collection[str],
        phase: str,
    ) -> None:
        """`replaceable` has the paths at and under which the plan allowed for a replacement."""
        self.staying: dict[str, Declared] = {}
        self._run = lifecycle.run
        self._lifecycle = lifecycle
        self._stack = stack
        self._matcher = matcher
        self._records = matcher.records
        self._provisioner = provisioner
        self._replaceable = replaceable
        self._steps = Steps(self._run)
        self._phase = phase
        self._changes = 0
        self._let_down: dict[str, str] = {}

    async def build(self, definitions: Mapping[str, Definition]) -> None:
        definitions = tooling.with_metadata_first(definitions)
        by_path = {definition.path: definition for definition in definitions.values()}
        needs = {path: sorted(each) for path, each in needs_of(definitions).items()}
        for path, definition in by_path.items():
            # Those that take time show on the page from the start.
            if path not in self._records.resources and self._matcher.takes_time(definition):
                self._run.ledger.save(self._row(definition))
        await self._steps.graph(
            needs,
            lambda path: self._resource(by_path.get(path), needs[path]),
            lambda path: self._skip(by_path[path]) if path in by_path else None,
            self._phase,
            partial(self._give_up_on_signals, Level(by_path, needs)),
        )

    def _give_up_on_signals(self, level: Level, failed: str) -> None:
        for handle in level.handles_let_down_by(failed):
            self._let_down.setdefault(handle, failed)
            self._run.nudge()

    def _row(self, definition: Definition) -> Resource:
        type_name = without_credentials(definition.type)
        return row_for(definition.path, type_name, self._stack, self._records)

    def _skip(self, definition: Definition) -> None:
        resource = self._row(definition)
        reason = "Cancelled." if self._run.cancelled else "Something that it needs failed."
        if resource.status != (status := f"{_verb(resource)}_SKIPPED"):
            report(self._run, resource, status, reason)

    async def _resource(self, definition: Definition | None, needs: list[str]) -> None:
        if definition is None:
            return  # A gate.
        resource = self._row(definition)
        with Progress(self._run, resource, _verb(resource)) as progress:
            try:
                await self._bring_about(definition, needs, progress)
            except Invalid as invalid:
                raise Refusal(as_diagnostic(invalid, definition)) from None

    async def _bring_about(
        self, definition: Definition, needs: list[str], progress: Progress
    ) -> None:
        run, resource = self._run, progress.resource
        resolved = definition.resolve()
        self.staying[resource.path] = declared = declared_by(resolved)
        secrecy.learn_derived(run.mask, [resolved.properties, resolved.metadata])
        it, version, changed = self._take_up(definition, declared)
        if version["needs"] != needs:
            version["needs"] = needs
            run.ledger.save(resource)
        if "external_id" in declared:
            if not version["done"]:
                await self._provisioner.look_up(it, resource.path, declared["external_id"])
        elif it.type.kind:
            it.type.prepare(it, self._work(resource))
            await self._provisioner.provide(it, version, progress)
        if definition.composite:
            await self._members(definition, resolved, it, progress, changed)
            reference: Value = it.id
        else:
            if it.type.finishes and "external_id" not in declared:
                await self._finish(it, version, progress, changed)
            reference, attributes = self._matcher.answer(it, run.mask)
            definition.settle(reference, attributes)
        self._matcher.publish(reference, it)
        if changed or progress.begun or not resource.status.endswith("_COMPLETE"):
            progress.complete()
            self._changes += 1
        elif version["declared"] != declared:
            run.ledger.save(resource)  # Only its secret marks differ.
        version["declared"], version["done"] = declared, True
        resource.type = without_credentials(definition.type)
        resource.physical_id = run.clean(str(masked(reference)))

    async def _finish(
        self, it: Instance, version: Version, progress: Progress, changed: bool
    ) -> None:
        if not version["done"]:
            progress.begin()
            await it.type.finish(it, self._work(progress.resource))
        elif (outdated := it.type.outdated(it)) or changed:
            if outdated:
                progress.begin()
            await it.type.refresh(it, self._work(progress.resource))

    def _work(self, resource: Resource) -> Work:
        run, lifecycle = self._run, self._lifecycle
        simulated, save = lifecycle.driver.answers_signals, partial(run.ledger.save, resource)
        return Work(
            run,
            self._stack,
            resource.path,
            simulated,
            save,
            lifecycle,
            self._records,
            self._let_down,
            self._provisioner.alongside,
        )

    def _take_up(
        self, definition: Definition, declared: Declared
    ) -> tuple[Instance, Version, bool]:
        """Makes current the version that fits, or a new one. Says whether anything changes."""
        resource = self._records.resources[definition.path]
        type_name, kind = self._matcher.type_of(definition)
        version, differences = self._matcher.choose(resource.path, type_name, kind, declared)
        is_new = version is None
        if version is None:
            self._refuse_surprise(resource, [each.name for each in differences if each.replaces])
            version_id = str(uuid.uuid4())
            name = self._matcher.new_name(resource.path, version_id) if kind.kind else ""
            version = Version(
                id=version_id,
                type=type_name,
                name=name,
                declared=declared,
                needs=[],
                drawn={},
                done=False,
            )
        it = self._matcher.instance(kind, declared, version)
        self._matcher.place(definition, it)
        if "external_id" not in declared:
            kind.check(it)
            if is_new:
                it.dependents = partial(_declared_on, definition)
                it.drawn.update(kind.draw(it))
                secrecy.learn_sources(self._run.mask, it.drawn)
        is_current = bool(resource.versions) and resource.versions[-1] is version
        if not is_current:
            resource.versions = [*(v for v in resource.versions if v is not version), version]
            self._run.ledger.save(resource)
        return it, version, bool(differences) or not is_current or not version["done"]

    def _refuse_surprise(self, resource: Resource, causes: list[str]) -> None:
        if _verb(resource) == "CREATE" or resource.path in self._replaceable:
            return
        if not any(
            top.endswith("/") and within(resource.path, top[:-1]) for top in self._replaceable
        ):
            raise Failure(
                f"{', '.join(causes)} turned out to need a replacement, which the plan did not "
                "show. Plan again to see it."
            )

    async def _members(
        self,
        definition: Definition,
        resolved: Resolved,
        it: Instance,
        progress: Progress,
        changed: bool,
    ) -> None:
        resolved.size = sizes.size_of(definition, it, self._matcher.sizes)
        if changed or resolved.size != it.drawn.get("size"):
            progress.begin()
        was_asked = definition.path in self._matcher.sizes
        if was_asked and resolved.size is not None:
            sizes.note_size(it, resolved.size, self._stack)  # So that a retry goes on to it.
            self._run.ledger.save(progress.resource)
        members = definition.expand(resolved, it.id)
        if members is None:
            raise Failure("Its members depend on a value that is not known.")
        pace = pace_of(resolved.update_policy, progress.verb)
        if pace and isinstance(members, Group) and definition.type != CHAIN:
            await self._in_batches(members.resources, pace)
        else:
            await self.build(members.resources)
        members.finish()
        if resolved.size is not None:
            sizes.note_size(it, resolved.size, self._stack)
        if was_asked:
            sizes.start_cooldown(it)

    async def _in_batches(self, members: Mapping[str, Definition], pace: Pace) -> None:
        """A failure stops the later batches. No pause follows one that had nothing to do."""
        names, worked = list(members), False
        for start in range(0, len(names), pace.batch):
            if worked:
                await self._run.sleep(pace.pause)
            before = self._changes
            await self.build({name: members[name] for name in names[start : start + pace.batch]})
            worked = self._changes > before


def _verb(resource: Resource) -> str:
    return "UPDATE" if any(version["done"] for version in resource.versions) else "CREATE"


def _declared_on(definition: Definition, type_name: str) -> Iterator[dict[str, Value]]:
    for other in definition.scope.resources.values():
        if other.type == type_name and definition.name in other.needs:
            with suppress(Refusal):  # It is told in its own turn.
                yield other.resolve().properties
