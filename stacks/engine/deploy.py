"""Create, update, rollback and delete, which are one algorithm: plan, build, clean up."""

from project.documents.diagnostics import Refusal
from project.jobs.graph import as_failure
from project.jobs.models import Level
from project.jobs.run import Cancelled, Failure, Run
from stacks.engine import live, revisions, status
from stacks.engine.apply import Builder
from stacks.engine.attempt import Attempt
from stacks.engine.cleanup import Cleanup
from stacks.engine.disposal import Disposal
from stacks.engine.leftovers import Fate, fates
from stacks.engine.mandate import Mandate, obtain
from stacks.engine.provision import Provisioner
from stacks.engine.publication import publish
from stacks.engine.request import Request
from stacks.models import DELETED, Stack
from stacks.software import stop_runs


class Deployment:
    def __init__(self, run: Run, request: Request, phase: str = "") -> None:
        """A job that rolls back by itself has a second deployment, with a `phase` of its own."""
        self._run = run
        self._request = request
        self._phase = phase
        self._key = f"{phase}mandate"
        self._rows = Stack.objects.filter(id=request.stack_id)

    @property
    def mandate(self) -> Mandate | None:
        """None until the plan is accepted and the work has begun."""
        mandate: Mandate | None = self._run.job.result.get(self._key)
        return mandate

    @property
    def is_published(self) -> bool:
        return self._rows.filter(succeeded_at__gte=self._run.job.created_at).exists()

    async def run(self) -> None:
        run = self._run
        run.stop_if_cancelled()
        attempt = Attempt(run, self._request)
        if attempt.stack is None or attempt.stack.status == DELETED:
            return  # This delete waited behind a deploy that was refused, or behind another delete.
        await attempt.load()
        mandate = self.mandate or await obtain(attempt, attempt.stack, self._key)
        attempt.given, attempt.pinned = mandate["parameters"], mandate["pinned"]
        try:
            await self._carry_out(attempt, attempt.stack, mandate)
        except Refusal as refusal:
            raise Failure(str(refusal)) from None
        cause = run.job.result.get("failure", "")  # That which this rollback undid.
        status.announce(run, self._request, f"{mandate['verb']}_COMPLETE", cause)

    def fail(self, error: Exception) -> None:
        run, request = self._run, self._request
        if self.mandate:
            status.announce(run, request, f"{self.mandate['verb']}_FAILED", str(error))
            status.stop_resources(run, request)
        elif self._phase:
            status.set_status(
                run, request, request.status_before, f"It was not rolled back. {error}"
            )
        elif request.status_before:
            status.set_status(run, request, request.status_before)
        else:
            run.ledger.then(self._rows.filter(revision=None).delete)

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
        await publish(attempt, stack, scope)
        kept = provisioner.kept | disposal.snapshots_under_way()
        leaving = fates(records, kept, builder.staying, attempt.occasion)
        cleanup = Cleanup(self._run, records, disposal, leaving, builder.staying, attempt.occasion)
        await cleanup.run(self._phase)
        if scope and any(each.kind in live.LEAVE_A_TRACE for each in disposal.gone):
            await provisioner.follow_addresses()
            await publish(attempt, stack, scope)
        unused = stack.imports.exclude(name__in=scope.imports if scope else ())
        self._run.ledger.then(lambda: stack.imports.remove(*unused))


async def deploy(run: Run) -> None:
    request = Request.model_validate(run.job.payload)
    try:
        await _deploy(run, request)
    except (Cancelled, Failure):
        if run.cancelled:
            await run.committed()
            attempt = Attempt(run, request)
            await stop_runs(attempt.lifecycle, attempt.records)
        raise


async def _deploy(run: Run, request: Request) -> None:
    deployment = Deployment(run, request)
    if "failure" not in run.job.result:
        try:
            return await deployment.run()
        except Exception as error:
            failure, mandate = _as_outcome(error), deployment.mandate
            wanted = request.rollback_on_failure and not run.cancelled
            if not (mandate and wanted) or deployment.is_published:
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
        deployment.fail(_as_outcome(error))


def _as_outcome(error: Exception) -> Cancelled | Failure:
    return error if isinstance(error, Cancelled) else as_failure(error)
