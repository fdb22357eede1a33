"""What a person can do here besides a plain batch. Pages, the API and commands all call these."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone

from nodes.batches.actions import submit_on
from nodes.batches.pace import IN_PARALLEL, Pace
from nodes.control import discovery, errands, rules
from nodes.control.models import MadeImage, Sighting
from nodes.control.removal import Removal, removals_of
from nodes.groups.references import resolve
from nodes.machines.actions import require_admin_of_each
from nodes.models import Node, Provider
from project.db import writing
from project.documents.diagnostics import did_you_mean
from project.errors import Conflict, Refused
from project.jobs.control import submit
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role

POWER = {each.kind: each for each in (errands.Start, errands.Stop, errands.Reboot)}


def make_image(
    access: Access, references: Sequence[str], name: str = "", pace: Pace = IN_PARALLEL
) -> Job:
    access.require(Role.OPERATOR)
    nodes = resolve(access.network, references)
    now = f"{timezone.now():%Y%m%d-%H%M%S}"
    errand = errands.MakeImage(name=name or now, for_each=not name or len(nodes) > 1)
    return submit_on(access, errand, nodes, pace)


def images(access: Access) -> QuerySet[MadeImage]:
    made = MadeImage.objects.filter(provider__network=access.network)
    return made.select_related("provider", "offered").defer("provider__settings")


def image_named(access: Access, provider: Provider, name: str) -> MadeImage:
    if made := images(access).filter(provider=provider, name=name).first():
        return made
    raise Refused(f'Stackyard has made no image called "{name}" on {provider}.')


def remove_image(access: Access, provider: Provider, name: str) -> Job:
    access.require(Role.OPERATOR)
    made = image_named(access, provider, name)
    if not made.offered and Job.objects.active().filter(id=made.job_id).exists():
        raise Conflict(f"The image {name} is still being made. Wait, or cancel its batch.")
    title, payload = (
        f"Remove the image {name}",
        {"provider": str(provider.id), "image": made.id.hex},
    )
    job = submit(
        access.network, "remove-image", title, payload, actor=access.actor, subject=made.subject
    )
    access.audit("image.remove", name, f"On {provider}")
    return job


def removals(access: Access, references: Sequence[str]) -> list[Removal]:
    """What `destroy` would do."""
    access.require(Role.OPERATOR)
    nodes = resolve(access.network, references)
    doomed = removals_of(nodes)
    require_admin_of_each(access, nodes)
    return doomed


def to_type(doomed: Sequence[Removal]) -> str:
    return doomed[0].node.name if len(doomed) == 1 else f"{len(doomed)} nodes"


def destroy(access: Access, doomed: Sequence[Removal], typed: str, pace: Pace = IN_PARALLEL) -> Job:
    access.require(Role.OPERATOR)
    if typed.strip() != to_type(doomed).strip():
        raise Refused(f'Confirm with "{to_type(doomed)}". Nothing was destroyed.')
    require_admin_of_each(access, nodes := [each.node for each in doomed])
    errand = errands.Destroy(forgets=any(map(rules.is_imported, nodes)))
    return submit_on(access, errand, nodes, pace)


def forget(access: Access, references: Sequence[str]) -> list[Node]:
    """Drops the records of machines that Stackyard did not make."""
    access.require(Role.OPERATOR)
    with writing():
        require_admin_of_each(access, nodes := resolve(access.network, references))
        rules.refuse_held(*nodes)
        rules.refuse_busy(*nodes)
        for node in nodes:
            if not (rules.is_taken_in(node) or rules.is_imported(node)):
                raise Refused(f"Stackyard made {node}, so it can only be destroyed.")
        errands.forget(access.network, nodes)
        access.audit_each("node.forget", [(node.name, f"On {node.provider}") for node in nodes])
    return nodes


def discover(access: Access, provider: Provider) -> Job:
    access.require(Role.OPERATOR)
    if provider.driver == "servers":
        raise Refused(f"The provider {provider} has only the machines that were added to it.")
    job = submit(
        access.network,
        "discover",
        f"Discover the machines of {provider}",
        {"provider": str(provider.id)},
        actor=access.actor,
        subject=discovery.subject(provider),
    )
    access.audit("provider.discover", provider.name)
    return job


def take_in(access: Access, provider: Provider, words: Sequence[str]) -> list[Node]:
    """Each word is the id or the name of a machine that the last discovery found."""
    access.require(Role.OPERATOR)
    if not words:
        raise Refused("Choose at least one machine.")
    with writing():
        # Two people must not take in one machine, even through two providers.
        list(Provider.objects.select_for_update().filter(driver=provider.driver).order_by("id"))
        free = {each.outside_id: each for each in discovery.free(provider)}
        by_name = defaultdict(list)
        for each in free.values():
            by_name[each.name].append(each)
        chosen = dict.fromkeys(free.get(word) or _named(by_name, word) for word in words)
        nodes = discovery.take_in(provider, list(chosen))
        names = ", ".join(node.name for node in nodes)
        access.audit("node.take-in", provider.name, names[:2000])
    return nodes


def _named(free: dict[str, list[Sighting]], name: str) -> Sighting:
    if not (found := free.get(name)):
        hint = did_you_mean(name, free)
        raise Refused(f'The last discovery found no machine "{name}" that is not a node.{hint}')
    if len(found) > 1:
        ids = ", ".join(each.outside_id for each in found[:5])
        raise Refused(f'Several machines are called "{name}". Give an id: {ids}.')
    return found[0]
