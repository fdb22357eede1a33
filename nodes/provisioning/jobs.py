"""The job that adds a node, or several."""

from collections.abc import Mapping
from uuid import UUID

from nodes.assets.lifecycle import Lifecycle
from nodes.batches.runner import run_batch
from nodes.control import discovery
from nodes.jobs import lifecycle_for
from nodes.provisioning.errands import Provision
from nodes.provisioning.making import Recipe, await_ready, make_node
from nodes.provisioning.models import ADD
from project.jobs.graph import Steps
from project.jobs.registry import register
from project.jobs.run import Failure, Run


@register.job(ADD)
async def add_node(run: Run) -> None:
    await add_nodes(run, {run.job.payload["node"]: Recipe(**run.job.payload["recipe"])})


async def add_nodes(run: Run, recipes: Mapping[str, Recipe]) -> None:
    """Makes them side by side, under those ids, and sets up all that came to be.

    The job's payload names the `provider`, and says whether to `provision`.
    """
    errors = await _make_all(run, recipes)
    wanted = [node_id for node_id in recipes if not errors[node_id]]
    nodes = {str(each.id): each for each in run.job.network.nodes.filter(id__in=wanted)}
    errors |= dict.fromkeys(wanted - nodes.keys(), "The node has been destroyed.")
    trouble = _trouble(recipes, errors)
    try:
        if nodes and run.job.payload["provision"]:
            await run_batch(run, Provision(), [nodes[each] for each in wanted if each in nodes])
    except Failure as failure:
        trouble.append(str(failure))
    if trouble:
        raise Failure("\n".join(trouble))


def _trouble(recipes: Mapping[str, Recipe], errors: Mapping[str, str]) -> list[str]:
    names: dict[str, list[str]] = {}
    for node_id, recipe in recipes.items():
        if errors[node_id]:
            names.setdefault(errors[node_id], []).append(recipe.name)
    if len(recipes) == 1:
        return list(names)
    return [f"{', '.join(them)}: {error}" for error, them in names.items()]


async def _clashes(lifecycle: Lifecycle, recipes: Mapping[str, Recipe]) -> dict[str, str]:
    """By id, why a node is not to be made: clouds would let two machines have one name."""
    if lifecycle.provider.driver == "servers":
        return {}
    await discovery.discover(lifecycle)
    await lifecycle.run.committed()
    taken = {each.name.lower() for each in discovery.free(lifecycle.provider)}
    why = f"A machine that was made elsewhere has this name on {lifecycle.provider}."
    return {node_id: why for node_id, recipe in recipes.items() if recipe.name.lower() in taken}


async def _make_all(run: Run, recipes: Mapping[str, Recipe]) -> dict[str, str]:
    """By id, why a node failed, or nothing. A later turn makes none of them again."""
    lifecycle = lifecycle_for(run)
    if "errors" not in run.job.result:
        run.remember(errors=await _clashes(lifecycle, recipes))
    errors: dict[str, str] = run.job.result["errors"]
    ids = {recipe.name: node_id for node_id, recipe in recipes.items() if node_id not in errors}

    async def make(name: str) -> None:
        node_id = ids[name]
        try:
            await _make(lifecycle, recipes[node_id], UUID(node_id))
            errors[node_id] = ""
        except Failure as failure:
            errors[node_id] = run.clean(str(failure))
        run.remember(errors=errors)
        await run.committed()

    await Steps(run).graph(dict.fromkeys(ids, ()), make)
    return dict(errors)


async def _make(lifecycle: Lifecycle, recipe: Recipe, node_id: UUID) -> None:
    run, provision = lifecycle.run, lifecycle.run.job.payload["provision"]
    asset = await make_node(lifecycle, recipe, node_id)
    if not run.job.events.filter(about=recipe.name, status="created").exists():
        run.event(recipe.name, "created", asset.facts.get("address", ""))
    await await_ready(lifecycle, asset, provision)
