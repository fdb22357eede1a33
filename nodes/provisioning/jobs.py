"""The job that adds a node."""

import time
from uuid import UUID

from nodes.assets.lifecycle import Lifecycle
from nodes.batches.runner import run_batch
from nodes.models import Asset
from nodes.provisioning.errands import Provision
from nodes.provisioning.making import Recipe, await_boot, make_node
from nodes.provisioning.models import ADD
from nodes.reach.doors import NoWayIn, WrongHostKey
from nodes.reach.visits import run_on
from nodes.software.runs import PATIENCE_SECONDS
from project.jobs.registry import register
from project.jobs.run import Failure, Run


@register.job(ADD)
async def add_node(run: Run) -> None:
    payload, network = run.job.payload, run.job.network
    if not run.job.result.get("made"):
        await _make(run, Recipe(**payload["recipe"]), UUID(payload["node"]))
        run.remember(made=True)
        await run.committed()
    if (node := network.nodes.filter(id=payload["node"]).first()) is None:
        raise Failure("The node has been destroyed.")
    if payload["provision"]:
        await run_batch(run, Provision(), [node])


async def _make(run: Run, recipe: Recipe, node_id: UUID) -> None:
    provider = run.job.network.providers.filter(id=run.job.payload["provider"]).first()
    if provider is None:
        raise Failure("The provider has been removed.")
    lifecycle = Lifecycle(run, provider, provider.connect())
    asset = await make_node(lifecycle, recipe, node_id)
    if not run.job.events.filter(status="created").exists():
        run.event(recipe.name, "created", asset.facts.get("address", ""))
    if run.job.payload["provision"] and not provider.is_simulated:
        await _await_ssh(lifecycle, asset)
    if run.job.payload["provision"] or not lifecycle.driver.reach:
        await await_boot(lifecycle, asset)


async def _await_ssh(lifecycle: Lifecycle, asset: Asset) -> None:
    while True:
        try:
            await run_on(lifecycle, asset, "true")
        except NoWayIn as error:
            waited = time.time() - asset.since.timestamp()
            if isinstance(error, WrongHostKey) or waited > PATIENCE_SECONDS:
                raise Failure(
                    f"{asset.label} is made, and cannot be provisioned. {error}"
                ) from None
            await lifecycle.run.sleep(min(0.1 + waited / 10, 4))
        else:
            return
