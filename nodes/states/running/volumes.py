"""cloud.volume_present, volume_absent, volume_attached and volume_detached."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from nodes.assets.lifecycle import Lifecycle
from nodes.drivers.kinds import Attachment, Server, Spec, Volume
from nodes.models import Asset
from nodes.names import Names
from nodes.provisioning.actions import chosen_provider
from nodes.provisioning.making import no_such, objections_to
from nodes.states.arguments import Placed, VolumeAttached, VolumeDetached, VolumePresent
from nodes.states.running.deciding import Change, Decision, Scene, foreseen, only, refuse_broken
from nodes.states.running.world import Found
from project.errors import Refused
from project.jobs.run import Failure

NAME = re.compile(r"[a-zA-Z0-9._-]{1,255}")


async def present(scene: Scene, given: VolumePresent) -> Decision:
    name, called = scene.name, f"The volume {scene.name}"
    found = await _find(scene, given)
    for volume in (each for each in found if each.exists and not each.is_unfinished):
        refuse_broken(volume, called)
        size = volume.asset.facts.get("size") or volume.asset.wanted["size"]
        note = "" if given.size in (None, size) else f" It keeps its size of {size} GiB."
        return f"{called} is already present on {volume.provider}.{note}"
    for volume in found:
        volume.refuse_kept(called)
    if begun := next((each for each in found if each.is_unfinished), None):
        lifecycle, asset = begun.lifecycle, begun.asset
    else:
        lifecycle = scene.world.at(
            given.provider or chosen_provider(scene.access.network, None).name
        )
        asset = lifecycle.new(_volume(lifecycle, name, given), "", name)
    stale = [each for each in found if each is not begun]
    return Change(
        called,
        f"created on {lifecycle.provider}",
        "volume.create",
        None,
        {"provider": lifecycle.provider.name, "size": asset.wanted["size"]},
        partial(_make, lifecycle, asset, stale),
        coming=[foreseen(lifecycle, asset.spec, name)],
        going=found,
    )


async def absent(scene: Scene, given: Placed) -> Decision:
    name, called = scene.name, f"The volume {scene.name}"
    volume = only(await _find(scene, given), "volume", name)
    if volume is None:
        return f"{called} is already absent."
    volume.refuse_kept(called)
    links = await scene.world.attachments(name, volume)
    for link in links:
        if link.exists or link.keeper:
            server, _ = await _server_of(scene, link)
            raise Refused(f"{called} is attached to {server}. Detach it first.")
    old = {"provider": volume.provider.name, "size": volume.asset.wanted["size"]}
    going = [*links, volume]
    deed = f"deleted on {volume.provider}, with its data"
    return Change(called, deed, "volume.delete", old, None, partial(_remove, going), going=going)


async def attached(scene: Scene, given: VolumeAttached) -> Decision:
    name, called = scene.name, f"The volume {scene.name}"
    volume, server = await _ends(scene, given)
    links = await scene.world.attachments(name, volume)
    begun = None
    for link in (each for each in links if each.exists):
        if link.asset.wanted["server"] != server.id:
            other, _ = await _server_of(scene, link)
            raise Refused(f"{called} is attached to {other}, not to {given.server_name}.")
        if link.keeper or link.asset.state == Asset.State.READY:
            return f"{called} is already attached to {given.server_name}."
        begun = link if link.is_unfinished else None
    for end, its_name in ((volume, called), (server, f"The node {given.server_name}")):
        end.refuse_kept(its_name)
        refuse_broken(end, its_name)
    lifecycle = volume.lifecycle
    spec = Attachment(volume=volume.id, server=server.id, device=given.device)
    _check(lifecycle, spec)
    owner = server.asset.owner if server.is_recorded else ""
    asset = begun.asset if begun else lifecycle.new(spec, owner, name)
    return Change(
        called,
        f"attached to {given.server_name}",
        "volume.attach",
        {"attached_to": None},
        {"attached_to": given.server_name},
        partial(_make, lifecycle, asset, [each for each in links if each is not begun]),
        coming=[foreseen(lifecycle, spec, name)],
        going=links,
    )


async def detached(scene: Scene, given: VolumeDetached) -> Decision:
    name, called = scene.name, f"The volume {scene.name}"
    volume = only(await _find(scene, given), "volume", name)
    if volume is None or not volume.exists:
        return f"{called} does not exist, so it is not attached."
    going, servers = [], []
    for link in await scene.world.attachments(name, volume):
        server_name, server = await _server_of(scene, link)
        is_left_over = link.asset.state == Asset.State.DELETING and not link.keeper
        if given.server_name in (None, server_name) and (link.exists or is_left_over):
            for part in filter(None, (link, volume, server)):
                part.refuse_kept(f"The attachment of {name} to {server_name}")
            going.append(link)
            servers.append(server_name)
    if not going:
        return f"{called} is not attached{f' to {given.server_name}' if given.server_name else ''}."
    names = ", ".join(servers)
    return Change(
        called,
        f"detached from {names}",
        "volume.detach",
        {"attached_to": names},
        {"attached_to": None},
        partial(_remove, going),
        going=going,
    )


async def _find(scene: Scene, given: Placed) -> list[Found]:
    if not NAME.fullmatch(scene.name):
        raise Refused("A volume's name has up to 255 letters, digits, dots, hyphens, underscores.")
    return await scene.world.find(Volume.kind, scene.name, given.provider)


async def _ends(scene: Scene, given: VolumeAttached) -> tuple[Found, Found]:
    volume = only(await _find(scene, given), "volume", scene.name)
    if volume is None or not volume.exists or volume.is_unfinished:
        raise Refused(f"The volume {scene.name} does not exist.")
    found = await scene.world.find(Server.kind, given.server_name, volume.provider.name)
    server = only(found, "node", given.server_name)
    if server is None or not server.exists or server.is_unfinished:
        raise Refused(f"The node {given.server_name} does not exist on {volume.provider}.")
    return volume, server


async def _server_of(scene: Scene, link: Found) -> tuple[str, Found | None]:
    return await scene.world.server(link.lifecycle, link.asset.wanted["server"])


def _volume(lifecycle: Lifecycle, name: str, given: VolumePresent) -> Spec:
    if not (given.size or given.snapshot):
        raise Refused(f"The volume {name} does not exist. To make it, give its size in GiB.")
    spec: Spec = Volume(name=name, **given.model_dump(exclude={"provider"}))
    if given.image:
        names = Names.of(lifecycle.provider)
        resolution = names.resolve(spec, {}, lambda *_: None)
        if any(each.used is None for each in resolution.names):
            raise Refused(no_such(lifecycle.provider, names, "image", given.image))
        spec = resolution.spec
    _check(lifecycle, spec)
    return spec


def _check(lifecycle: Lifecycle, spec: Spec) -> None:
    provider, handler = lifecycle.provider, lifecycle.driver.handlers.get(spec.kind)
    if handler is None:
        raise Refused(f"The provider {provider} has no volumes.")
    if reasons := list(objections_to(lifecycle, spec)):
        raise Refused(" ".join(reasons))
    for name in spec.model_dump(exclude_defaults=True).keys() & handler.harmless.keys():
        lifecycle.run.event(name, "", handler.harmless[name])


async def _make(lifecycle: Lifecycle, asset: Asset, stale: Sequence[Found]) -> None:
    await _remove([each for each in stale if not each.keeper])
    try:
        await lifecycle.ensure(asset, asset.spec)
    except Failure:
        if asset.state == Asset.State.FAILED:  # It never held data, and would block another try.
            with suppress(Failure):
                await lifecycle.remove(asset)
        raise


async def _remove(things: Sequence[Found]) -> None:
    for each in things:
        await each.removed_by(partial(Lifecycle.remove, asset=each.asset))
