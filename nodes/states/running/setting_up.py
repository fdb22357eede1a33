"""Does for a new node what `node add` does once it runs."""

from nodes.batches.models import FAILURES, OPEN, Result, Status
from nodes.batches.output import room_for
from nodes.batches.runner import attempts_for
from nodes.models import Asset
from nodes.provisioning.errands import Provision
from nodes.provisioning.making import await_ready
from nodes.states.running.world import World
from project.jobs.run import Cancelled, Failure

LAST_LINES = 12


async def set_up(world: World, position: int, node_id: str, provision: bool) -> None:
    run = world.run
    asset = Asset.objects.select_related("provider").filter(id=node_id).first()
    if asset is None:
        raise Failure("It has been destroyed since.")
    lifecycle = world.at(asset.provider.name)
    if secrets := run.mask.within(asset.wanted["user_data"]):
        asset.secrets = sorted(secrets)
        lifecycle.save(asset)
    await await_ready(lifecycle, asset, provision)
    if provision and not asset.provider.is_simulated:
        await _provision(world, position, asset)


async def _provision(world: World, position: int, asset: Asset) -> None:
    run, errand = world.run, Provision()
    result = run.job.results.filter(node_id=asset.id).first() or Result(
        job_id=run.job.id, position=position, node_id=asset.id, name=run.clean(asset.label)
    )
    if result.status in OPEN:
        run.steps_total += 1
        (attempt,) = attempts_for(run, errand, [result], room_for(run.steps_total))
        await attempt.make(errand.usual_timeout)
    if result.status == Status.CANCELLED:
        raise Cancelled
    if result.status in FAILURES:
        printed = f"{result.stdout}{result.stderr}".splitlines()[-LAST_LINES:]
        raise Failure("\n".join([f"It could not be provisioned. {result.reason}", *printed]))
