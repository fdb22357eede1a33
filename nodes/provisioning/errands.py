"""Bootstraps, seeds and provisions a node."""

from nodes.batches import software
from nodes.batches.errand import Errand, Skipped, Stop
from nodes.batches.models import OPEN, Result
from nodes.models import Node
from nodes.provisioning import applying, bootstrap, seeding
from nodes.provisioning.models import Hold, Stage, StageRun
from nodes.provisioning.reports import files_to_run
from nodes.provisioning.steps import Step, announce, go_through, record_of, store
from project.jobs.models import ACTIVE, Status
from project.jobs.run import Cancelled, Failure


class Provision(Errand):
    kind = "provision"

    stages: list[Stage] = []
    """With none: provision, after whichever of the other two has not succeeded on the node."""
    dry_run: bool = False
    from_start: bool = False
    """Also the steps that a failed stage had done."""

    @property
    def title(self) -> str:
        names = ", ".join(stage for stage in Stage if stage in self.stages) or self.kind
        return f"Dry run of {names}" if self.dry_run else names.capitalize()

    async def do(self, stop: Stop) -> int:
        await self._hold(stop)
        if "stages" not in stop.state:
            if set(self.stages) != {Stage.SEED}:  # Which alone uses no settings.
                software.require_values(stop)
            stop.state["stages"] = self._due(stop)
            stop.save()
        if self.dry_run:
            await self._rehearse(stop)
            return 0
        for stage in map(Stage, stop.state["stages"]):
            await self._run(stop, stage)
        return 0

    async def interrupt(self, stop: Stop) -> None:
        unfinished = stop.node.stages.filter(job=stop.run.job, status=Status.RUNNING)
        status = Status.CANCELLED if stop.run.cancelled else Status.FAILED
        error = "" if stop.run.cancelled else "It did not end in time."
        stop.run.ledger.then(lambda: unfinished.update(status=status, error=error))
        await software.interrupt(stop)

    def _due(self, stop: Stop) -> list[Stage]:
        if self.stages:
            return [stage for stage in Stage if stage in self.stages]
        first = (Stage.BOOTSTRAP, Stage.SEED)
        return [*(each for each in first if not record_of(stop, each).succeeded), Stage.PROVISION]

    async def _hold(self, stop: Stop) -> None:
        """Another job's seed would pull the files from under this one's playbook."""
        node, job = stop.node, stop.run.job

        def claim() -> None:
            if Node.objects.filter(id=node.id).exists():
                at_work = Result.objects.filter(node_id=node.id, status__in=OPEN)
                jobs = at_work.filter(job__status__in=ACTIVE).values("job")
                Hold.objects.filter(node=node).exclude(job__in=jobs).delete()
                Hold.objects.get_or_create(node=node, defaults={"job": job})
                rows = [StageRun(node=node, stage=stage) for stage in Stage]
                StageRun.objects.bulk_create(rows, ignore_conflicts=True)

        stop.run.ledger.then(claim)
        await stop.run.committed()
        if (hold := Hold.objects.filter(node=node).exclude(job=job).first()) is not None:
            raise Failure(f'{hold.job.actor} is running "{hold.job}". Wait for it, or cancel it.')

    async def _run(self, stop: Stop, stage: Stage) -> None:
        record = record_of(stop, stage)
        if record.succeeded and record.job_id == stop.run.job.id:
            return
        if record.succeeded:  # A failure before the first step must leave none as done.
            store(stop, stage, passed={})
        try:
            await go_through(stop, record, _steps(stop, stage), self.from_start)
        except Cancelled:
            raise
        except Exception as error:
            words = stop.run.clean(str(error))
            store(stop, stage, job=stop.run.job, status=Status.FAILED, error=words)
            raise
        await stop.run.committed()

    async def _rehearse(self, stop: Stop) -> None:
        stages = list(map(Stage, stop.state["stages"]))
        if stages == [Stage.PROVISION]:
            for step in applying.steps(stop, check=True):
                announce(stop, f"dry run: {step.name}")
                await step.do()
            return
        for stage in stages:
            is_last = stage is Stage.PROVISION
            names = files_to_run(stop.node) if is_last else [s.name for s in _steps(stop, stage)]
            for name in names:
                announce(stop, f"would {stage}: {name}")
        raise Skipped("A dry run neither bootstraps nor seeds, so the steps are only listed.")


def _steps(stop: Stop, stage: Stage) -> list[Step]:
    if stage is Stage.PROVISION:
        store(stop, stage, versions=record_of(stop, Stage.SEED).versions)
        return applying.steps(stop)
    return bootstrap.steps(stop) if stage is Stage.BOOTSTRAP else seeding.steps(stop)
