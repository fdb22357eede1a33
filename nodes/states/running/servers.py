"""cloud.present, cloud.profile and cloud.absent."""

import uuid
from functools import partial

from nodes.assets.lifecycle import Lifecycle
from nodes.assets.mirror import node_of
from nodes.control import rules
from nodes.control.errands import forget_in
from nodes.control.removal import Removal, removal_of
from nodes.drivers.kinds import Server, Spec
from nodes.groups.actions import check_names
from nodes.machines.actions import require_admin_of_each
from nodes.models import Provider
from nodes.profiles.options import recipe_fields
from nodes.profiles.resolving import recipe_for
from nodes.provisioning.making import (
    Recipe,
    faults,
    make_node,
    name_is_taken,
    objections_to,
    resolve_recipe,
)
from nodes.states.arguments import NewNode, Placed, Present, Profile
from nodes.states.running.deciding import Change, Decision, Scene, foreseen, only, refuse_broken
from nodes.states.running.world import Found, World
from project.errors import Refused

ELSEWHERE = ", where Stackyard did not make it"


async def present(scene: Scene, given: Present) -> Decision:
    provider = scene.world.at(given.provider).provider
    recipe = Recipe(name=scene.name, **recipe_fields(given.model_extra or {}))
    return await _present(scene, given, provider, recipe)


async def profile(scene: Scene, given: Profile) -> Decision:
    made_of = recipe_for(scene.access.network, given.profile, scene.name, given.model_extra or {})
    return await _present(scene, given, *made_of)


async def absent(scene: Scene, given: Placed) -> Decision:
    name, world = scene.name, scene.world
    found = only(await world.find(Server.kind, name, given.provider), "node", name)
    if found is None:
        return f"The node {name} is already absent."
    removal = _removal(scene, found)
    old = {"provider": found.provider.name}
    change = partial(Change, f"The node {name}", old=old, new=None, going=[found])

    async def forget() -> None:
        forget_in(world.run, removal.node)

    if rules.is_imported(removal.node):
        return change("forgotten, and its machine left as it is", "node.forget", act=forget)
    destroy = partial(found.removed_by, removal.carry_out)
    elsewhere = "" if found.is_recorded or found in world.coming[Server.kind, name] else ELSEWHERE
    return change(f"destroyed on {found.provider}{elsewhere}", "node.destroy", act=destroy)


def _removal(scene: Scene, found: Found) -> Removal:
    found.refuse_kept(f"The node {scene.name}")
    node = node_of(found.asset, found.provider, scene.world.run.clean)
    node.asset, node.provider = found.asset, found.provider
    rules.refuse_busy(node)
    require_admin_of_each(scene.access, [node])
    return removal_of(node)


async def _present(scene: Scene, given: NewNode, provider: Provider, recipe: Recipe) -> Decision:
    name, called = scene.name, f"The node {scene.name}"
    found = await scene.world.find(Server.kind, name, home=provider.name)
    there = [each for each in found if each.exists and not each.is_unfinished]
    if there:
        best = min(there, key=lambda each: each.asset.state != "ready")
        refuse_broken(best, called)
        return f"{called} is already present on {best.provider}."
    begun = next((each for each in found if each.is_unfinished), None)
    lifecycle = begun.lifecycle if begun else scene.world.at(provider.name)
    stale = [] if begun else [each for each in found if each.lifecycle is lifecycle or each.keeper]
    removals = [_removal(scene, each) for each in stale]
    spec = begun.asset.spec if begun else await _checked(scene.world, lifecycle, recipe)
    node_id = begun.asset.id if begun else uuid.uuid4()

    async def make() -> None:
        for removal in removals:  # Somebody removed the machine, and its record holds the name.
            await removal.carry_out(lifecycle)
            await lifecycle.run.committed()
        await make_node(lifecycle, recipe, node_id)

    new = {"provider": lifecycle.provider.name, "flavor": recipe.flavor}
    new |= {"image": recipe.image} if recipe.image else {}
    return Change(
        called,
        f"created on {lifecycle.provider}",
        "node.add",
        None,
        new,
        make,
        coming=[foreseen(lifecycle, spec, name)],
        going=[begun] if begun else stale,
        set_up={"node_id": str(node_id), "provision": given.provision},
    )


async def _checked(world: World, lifecycle: Lifecycle, recipe: Recipe) -> Spec:
    """Refuses what `make_node` would."""
    provider = lifecycle.provider
    if provider.driver == "servers":
        raise Refused(f"The provider {provider} has only the machines that were added to it.")
    check_names(recipe.groups)
    if (key := (provider.name, recipe.model_dump_json(exclude={"name"}))) not in world.resolutions:
        world.resolutions[key] = world.run.loop.spawn(resolve_recipe(lifecycle, recipe))
    resolution = await world.resolutions[key]
    # The name may be taken, by a node that a test foresees going or whose machine has gone.
    wrong = [each for each in faults(provider, recipe) if each != name_is_taken(provider, recipe)]
    if wrong := [*wrong, *objections_to(lifecycle, resolution.spec)]:
        raise Refused(" ".join(wrong))
    return resolution.spec
