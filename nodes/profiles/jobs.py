from nodes.control import discovery
from nodes.jobs import lifecycle_for
from nodes.profiles.models import LAUNCH
from nodes.provisioning.jobs import add_nodes
from nodes.provisioning.making import Recipe
from project.jobs.registry import register
from project.jobs.run import Run


@register.job(LAUNCH)
async def launch(run: Run) -> None:
    recipe, names = run.job.payload["recipe"], run.job.payload["names"]
    if "errors" not in run.job.result:
        run.remember(errors=await _clashes(run, names))
    await add_nodes(run, {key: Recipe(**recipe | {"name": name}) for key, name in names.items()})


async def _clashes(run: Run, names: dict[str, str]) -> dict[str, str]:
    """By id, why a node is not to be made: clouds would let two machines have one name."""
    lifecycle = lifecycle_for(run)
    if lifecycle.provider.driver == "servers":
        return {}
    await discovery.discover(lifecycle)
    await run.committed()
    taken = {each.name.lower() for each in discovery.free(lifecycle.provider)}
    why = (
        f"A machine that was made elsewhere has this name on {lifecycle.provider}. "
        "The next launch will leave the name out."
    )
    return {node_id: why for node_id, name in names.items() if name.lower() in taken}
