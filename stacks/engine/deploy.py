"""Create, update, rollback and delete, which are one algorithm: plan, build, clean up."""

from collections.abc import Callable
from typing import Any, TypedDict

from django.db.models import F, Value
from django.db.models.functions import Replace
from django.utils import timezone

from nodes.names import Names, Pinned
from nodes.offers import look_up, refresh_offers
from project.documents.diagnostics import Refusal
from project.jobs.graph import as_failure
from project.jobs.models import Level
from project.jobs.run import Cancelled, Failure, Run
from stacks.engine import exports, live, revisions
from stacks.engine.apply import Builder
from stacks.engine.attempt import Attempt
from stacks.engine.cleanup import Cleanup
from stacks.engine.disposal import Disposal
from stacks.engine.leftovers import Fate, fates, harden
from stacks.engine.plan import Action, Plan
from stacks.engine.planner import outputs_of
from stacks.engine.provision import Provisioner
from stacks.engine.request import Request
from stacks.language.scope import Scope
from stacks.language.values import is_known
from stacks.models import DELETED, Resource, Stack
from stacks.signals.inbox import forget_failures


class Mandate(TypedDict):
    """What the plan allowed. Later turns of the job keep to it, and do not plan again."""

    verb: str
    fates: dict[str, str]
    losses: list[str]
    replaceable: list[str]
    parameters: dict[str, Any]
    pinned: Pinned


class Deployment:
    def __init__(self, run: Run, request: Request, phase: str = "") -> None:
        """A job that rolls back by itself has a second deployment, with a `phase` of its own."""
        self._run = run
        self._request = request
        self._phase = phase
        self._rows = Stack.objects.filter(id=request.stack_id)

    @property
    def mandate(self) -> Mandate | None:
        """None until the plan is accepted and the work has begun."""
        mandate: Mandate | None = self._run.job.result.get(f"{self._phase}mandate")
        return mandate

    async def run(self) -> None:
        self._run.stop_if_cancelled()
        attempt = Attempt(self._run, self._request)
        if attempt.stack is None or attempt.stack.status == DELETED:
            return  # This delete waited behind a deploy that was refused, or behind another delete.
        await attempt.load()
        mandate = self.mandate or await self._begin(attempt, attempt.stack)
        attempt.given, attempt.pinned = mandate["parameters"], mandate["pinned"]
        try:
            await self._carry_out(attempt, attempt.stack, mandate)
        except Refusal as refusal:
            raise Failure(str(refusal)) from None
        self._end("COMPLETE")

    def fail(self, error: Exception) -> None:
        if self.mandate:
            self._end("FAILED", str(error))
            self._run.ledger.then(self._stop_resources)
        elif self._phase:
            self._set_status(self._request.status_before, f"It was not rolled back. {error}")
        elif not self._request.status_before:
            self._run.ledger.then(self._rows.filter(revision=None).delete)
        else:
            self._set_status(self._request.status_before)

    def _stop_resources(self) -> None:
        """A turn that starts out cancelled never reaches what the turn before it had begun."""
        resources = Resource.objects.filter(stack=self._request.stack_id)
        resources.filter(status="PENDING").update(status="CREATE_SKIPPED", reason=str(Cancelled()))
        resources.filter(status__endswith="_IN_PROGRESS").update(
            status=Replace("status", Value("IN_PROGRESS"), Value("FAILED")), reason=str(Cancelled())
        )

    async def _begin(self, attempt: Attempt, stack: Stack) -> Mandate:
        observed = await attempt.look_at_the_unsure()
        plan = await plan_afresh(attempt)
        self._accept(plan, attempt)
        replaceable = (Action.REPLACE, Action.MAY_REPLACE)
        mandate = Mandate(
            verb=self._request.verb(stack),
            fates={key: fate.value for key, fate in plan.fates.items()},
            losses=list(plan.losses),
            replaceable=[path for path, each in plan.changes.items() if each.action in replaceable]
            + [f"{path}/" for path in plan.unexpanded],
            parameters=attempt.given,
            pinned=attempt.pinned,
        )

        def record() -> None:
            attempt.exports.hold(stack, plan.imports)
            revisions.record(attempt, stack, plan.parameters)
            forget_failures(stack)
            self._run.lease.job.update(result=self._run.job.result | started)

        started = {f"{self._phase}mandate": mandate}
        for row in attempt.renamed:
            self._run.ledger.save(row)
        for asset in observed:
            attempt.lifecycle.save(asset)
        self._announce(f"{mandate['verb']}_IN_PROGRESS")
        for path in plan.changes.keys() & plan.declared.keys():
            for version in attempt.records.versions(path)[-1:]:
                if policy := harden(version, plan.declared[path]):
                    self._run.ledger.save(attempt.records.resources[path])
                    self._run.event(path, "", f"Its deletion policy is now {policy}.")
        self._run.at_once(record)
        self._run.job.result.update(started)
        return mandate

    def _accept(self, plan: Plan, attempt: Attempt) -> None:
        request = self._request
        # What this very job made holds nobody's data yet.
        assets, began = attempt.records.assets, request.fresh_since or self._run.job.created_at
        at_stake = {path for key, path in plan.losses.items() if assets[key].created_at < began}
        if request.allow_data_loss:
            at_stake -= at_stake if request.shown_losses is None else set(request.shown_losses)
        if not plan.blocked and request.approved and plan.digest() != request.approved:
            plan.diagnostics.append(
                attempt.error("The plan is no longer what was shown. Plan again.")
            )
        elif at_stake:
            plan.diagnostics.append(attempt.error(revisions.data_loss_message(at_stake)))
        if plan.blocked:
            shown = plan.as_json()
            self._run.remember(
                diagnostics=shown["diagnostics"], unknown_names=shown["unknown_names"]
            )
            raise Failure(next(str(each) for each in plan.findings if each.blocks))
        for warning in plan.findings:
            self._run.event(request.name, "", str(warning), Level.WARNING)
        for each in plan.substitutions:
            self._run.event(
                each.resource, "", f"The {each.what} {each.used} stands for {each.asked}."
            )

    async def _carry_out(self, attempt: Attempt, stack: Stack, mandate: Mandate) -> None:
        records, matcher, scope = attempt.records, attempt.matcher(), attempt.start()
        disposal = Disposal(attempt.lifecycle, records, set(mandate["losses"]))
        planned = {key: Fate(fate) for key, fate in mandate["fates"].items()}
        provisioner = Provisioner(attempt.lifecycle, matcher, disposal, stack.key, planned)
        replaceable = set(mandate["replaceable"])
        builder = Builder(attempt.lifecycle, stack, matcher, provisioner, replaceable, self._phase)
        if scope:
            try:
                await builder.build(scope.resources)
            except (Failure, Cancelled):
                await provisioner.end_boot_watch(patiently=False)
                raise
            await provisioner.end_boot_watch(patiently=True)
        self._run.stop_if_cancelled()
        self._run.at_once(await self._publication(attempt, stack, scope))
        kept = provisioner.kept | disposal.snapshots_under_way()
        leaving = fates(records, kept, builder.staying, attempt.occasion)
        await Cleanup(self._run, records, disposal, leaving, builder.staying).run(self._phase)
        if scope and any(each.kind in live.LEAVE_A_TRACE for each in disposal.gone):
            await provisioner.follow_addresses()
            self._run.at_once(await self._publication(attempt, stack, scope))
        imports = scope.imports if scope else set()
        self._run.ledger.then(
            lambda: stack.imports.remove(*stack.imports.exclude(name__in=imports))
        )

    async def _publication(
        self, attempt: Attempt, stack: Stack, scope: Scope | None
    ) -> Callable[[], None]:
        """From here on old things are removed, so this is now the revision to roll back to."""
        outputs = outputs_of(scope) if scope else {}
        exported = exports.exports_of(scope) if scope else {}
        if (outputs or exported) and live.matters(attempt.records):
            now = await attempt.plan(live=True)
            outputs |= {name: each for name, each in now.outputs.items() if is_known(each)}
            exported |= {name: each for name, each in now.exports.items() if is_known(each)}
        for problem in attempt.exports.problems(exported):
            raise Failure(problem)

        def publish() -> None:
            attempt.exports.hold(stack, scope.imports if scope else ())
            exports.publish(stack, exported)
            changes: dict[str, Any] = {"drift": [], "drifted": False, "outputs": outputs}
            if scope:
                changes["good_revision"] = F("revision")
                stack.revisions.filter(id__in=self._rows.values("revision")).update(succeeded=True)
            if self._request.action == "deploy":
                changes["succeeded_at"] = timezone.now()
            self._rows.update(**changes)

        return publish

    def _end(self, outcome: str, reason: str = "") -> None:
        verb = self.mandate["verb"] if self.mandate else ""
        cause = self._run.job.result.get("failure", "") if self._phase else ""
        self._announce(f"{verb}_{outcome}", reason or cause)

    @property
    def can_be_undone(self) -> bool:
        """Not once it has begun to remove old things: it is then what a rollback would deploy."""
        published = self._rows.filter(succeeded_at__gte=self._run.job.created_at)
        return bool(self.mandate) and not published.exists()

    def _announce(self, status: str, reason: str = "") -> None:
        level = Level.ERROR if status.endswith("FAILED") else Level.INFO
        self._run.event(self._request.name, status, reason, level)
        self._set_status(status, reason)

    def _set_status(self, status: str, reason: str | None = None) -> None:
        changes: dict[str, Any] = {"status": status, "version": F("version") + 1}
        if reason is not None:
            changes["reason"] = self._run.clean(reason)
        rows = self._rows.exclude(status=DELETED)
        if self._request.action != "delete":
            rows = rows.exclude(status="DELETE_IN_PROGRESS")  # A delete is waiting its turn.
        self._run.ledger.then(lambda: rows.update(updated_at=timezone.now(), **changes))


async def plan_afresh(attempt: Attempt) -> Plan:
    """A name that the provider's last listing lacks may be newer than the listing."""
    provider = attempt.lifecycle.provider
    if attempt.program and provider.listed_at is None and attempt.lifecycle.driver.has_flavors:
        await refresh_offers(attempt.lifecycle)
    plan = await attempt.plan()
    if any(each.used is None for each in plan.substitutions):
        await refresh_offers(attempt.lifecycle)
        names = Names.of(provider, attempt.pinned)
        unknown = {(each.what, each.asked) for each in plan.substitutions if each.used is None}
        meant = {
            (what, names.alias_for(what, name))
            for what, name in unknown
            if not names.find(what, name)
        }
        attempt.pinned["found"] = await look_up(attempt.lifecycle, sorted(meant))
        plan = await attempt.plan()
    return plan


async def deploy(run: Run) -> None:
    request = Request.model_validate(run.job.payload)
    deployment = Deployment(run, request)
    if "failure" not in run.job.result:
        try:
            return await deployment.run()
        except Exception as error:
            failure = error if isinstance(error, Cancelled) else as_failure(error)
            mandate = deployment.mandate
            if run.cancelled or not (
                mandate and request.rollback_on_failure and deployment.can_be_undone
            ):
                deployment.fail(failure)
                raise failure from None
            run.remember(failure=run.clean(str(failure)), status=f"{mandate['verb']}_FAILED")
            run.event(request.name, "", f"Rolling back. {failure}", Level.ERROR)
            await run.committed()
    await _roll_back(run, request)
    raise Failure(run.job.result["failure"])


async def _roll_back(run: Run, failed: Request) -> None:
    if "rollback" not in run.job.result:
        request = revisions.rollback_request(Stack.objects.get(id=failed.stack_id))
        request.status_before = run.job.result["status"]
        run.remember(rollback=request.as_payload())
    deployment = Deployment(run, Request.model_validate(run.job.result["rollback"]), "rollback ")
    try:
        await deployment.run()
    except Exception as error:
        deployment.fail(error if isinstance(error, Cancelled) else as_failure(error))
