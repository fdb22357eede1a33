"""A Compute's flavor and image: named by the template, chosen by the user, or picked."""

from collections.abc import Callable
from functools import partial
from typing import Any, Final

from project.flavors import FLAVORS
from stacks.language.tosca.definitions.scalars import GIBIBYTE, MEBIBYTE
from stacks.language.tosca.topology.model import Entity, Node
from stacks.language.tosca.translation import matching
from stacks.language.tosca.translation.functions import Functions
from stacks.language.tosca.translation.matching import Match
from stacks.language.tosca.written import Written
from stacks.language.values import UNKNOWN, revealed

_VM_IMAGE: Final = "tosca.artifacts.Deployment.Image.VM"


def flavor(functions: Functions, node: Node) -> Any:
    draft, host = functions.draft, node.capabilities["host"]
    name, chosen = draft.choice(node, "flavor")
    named = functions.of(node, "flavor") or functions.of(node, "instance_type", host)
    quiet = bool(chosen or named)
    wanted = (
        functions.size(node, host, "mem_size", MEBIBYTE, quiet=quiet) or 0,
        functions.number(node, host, "num_cpus", quiet=quiet) or 0,
        functions.size(node, host, "disk_size", GIBIBYTE, quiet=quiet) or 0,
    )
    if chosen != "" or (UNKNOWN in wanted and not named):
        return Written(draft.ask(name, chosen), host.place)
    if named:
        return named
    catalogue = draft.whole.catalogue
    offered = catalogue.flavors if catalogue else FLAVORS
    asked = matching.describe_size(wanted)
    found = _pick(functions, node, asked, partial(matching.best_flavor, wanted, offered))
    if not found.name:
        closest = (
            found.closest and f"{found.closest} ({matching.describe_size(offered[found.closest])})"
        )
        return _let_choose(functions, host, name, f"No flavor has {asked}.", closest)
    if wanted[2] and found.name in offered and not offered[found.name][2]:
        message = (
            f"The flavor {found.name} sets no disk size, so the disk is as large as the image."
        )
        draft.shapes.warn(host.place, message)
    return Written(found.name, host.place)


def image(functions: Functions, node: Node) -> Any:
    draft, os = functions.draft, node.capabilities["os"]
    catalogue = draft.whole.catalogue
    name, chosen = draft.choice(node, "image")
    named = functions.of(node, "image") or functions.of(node, "image", os) or _artifact(node)
    quiet = bool(chosen or named) or catalogue is None
    given = {key: functions.known(node, os, key, quiet=quiet) for key in matching.OS_FIELDS}
    wanted = {key: str(each) for key, each in given.items() if each not in (None, "", UNKNOWN)}
    if chosen == "" and named:
        return named
    if chosen != "" or catalogue is None or UNKNOWN in given.values():
        got = catalogue.images.get(revealed(chosen), {}) if catalogue else {}
        if all(families := {matching.family(wanted), matching.family(got)}) and len(families) > 1:
            draft.shapes.warn(
                os.place,
                f'"{node.name}" asks for {matching.describe_system(wanted)}, but its image is '
                f"{matching.describe_system(got)}. Its scripts may not work on that OS family.",
            )
        return Written(draft.ask(name, chosen), os.place)
    asked = matching.describe_system(wanted) or "any system"
    match: Callable[[], Match] = partial(matching.best_image, wanted, catalogue.images)
    if catalogue.has_every_image:
        match = partial(Match, asked.lower().replace(" ", "-") if wanted else "linux")
    found = _pick(functions, node, asked, match)
    if found.name:
        return Written(found.name, os.place)
    about = matching.describe_system(catalogue.images.get(found.closest, {})) or "system unknown"
    closest = found.closest and f"{found.closest} ({about})"
    lack = f"No image is known to be {asked}." if wanted else "No image has a known system."
    return _let_choose(functions, os, name, lack, closest)


def _artifact(node: Node) -> Written | None:
    images = (each for each in node.artifacts.values() if each.type.is_a(_VM_IMAGE))
    return next((each.file for each in images), None)


def _pick(functions: Functions, node: Node, asked: str, match: Callable[[], Match]) -> Match:
    """What was picked for the same demand before stays, whatever the provider offers today."""
    whole, key = functions.draft.whole, f"{functions.draft.prefix}{node.name}: {asked}"
    if whole.catalogue and key in whole.catalogue.kept:
        found = Match(whole.catalogue.kept[key])
    else:
        found = whole.best[asked] = whole.best.get(asked) or match()
    if found.name:
        whole.picks[key] = found.name
    return found


def _let_choose(functions: Functions, where: Entity, name: str, lack: str, closest: str) -> Written:
    draft = functions.draft
    hint = f" The closest is {closest}." if closest else ""
    report = draft.shapes.unsupported if draft.whole.catalogue else draft.shapes.warn
    report(where.place, f'{lack}{hint} Choose one with the parameter "{name}".')
    return Written(draft.ask(name), where.place)
