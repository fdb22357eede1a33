from uuid import UUID

from nodes.batches import reachability
from nodes.batches.actions import errand_of
from nodes.batches.models import KIND, OPEN, Fetched, Result, Status
from nodes.batches.pace import Pace
from nodes.batches.runner import run_batch_on
from project.jobs.control import INTERRUPTED
from project.jobs.registry import register
from project.jobs.run import Failure, Run

register.job(reachability.KIND)(reachability.check)
register.chore(reachability.start_rounds)
register.slow_modules.append("nodes.ssh.pool")
register.history |= {Result: 200, Fetched: 5}
# The errand holds the command, the script or the uploaded file.
register.remains[KIND] = lambda job: job.payload | {"errand": None}


@register.after_restore
def end_open_results() -> None:
    Result.objects.filter(status__in=OPEN).update(status=Status.CANCELLED, reason=INTERRUPTED)


@register.job(KIND)
async def batch(run: Run) -> None:
    payload = run.job.payload
    errand = errand_of(run.job)
    names = {UUID(node_id): name for node_id, name in payload["nodes"].items()}
    results = await run_batch_on(run, errand, names, Pace.model_validate(payload["pace"]))
    if errand.needs_ssh and all(result.status == Status.SKIPPED for result in results):
        raise Failure("Every node was skipped, so nothing was done.")
