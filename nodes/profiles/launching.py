"""Starts the job that makes several nodes from a profile."""

import re
import uuid
from itertools import count as counting
from itertools import islice

from nodes.control import discovery
from nodes.groups.actions import changing
from nodes.groups.marks import Tree
from nodes.profiles.models import LAUNCH
from nodes.profiles.resolving import recipe_for
from nodes.provisioning.actions import check
from nodes.provisioning.models import ADD
from project.errors import Refused
from project.jobs.control import submit
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Network

MOST_NODES = 100


def usual_prefix(profile_name: str) -> str:
    """As a host's name may be."""
    return re.sub("[_.]", "-", profile_name)[:50].strip("-") or "node"


def launch(
    access: Access,
    name: str,
    count: int = 1,
    prefix: str = "",
    overrides: Tree | None = None,
    *,
    provision: bool = True,
) -> Job:
    """The job's payload has the nodes' names by their ids, under "names"."""
    with changing(access):
        if not 1 <= count <= MOST_NODES:
            raise Refused(f"A launch makes from 1 to {MOST_NODES} nodes.")
        names = _free_names(access.network, prefix or usual_prefix(name), count)
        provider, recipe = recipe_for(access.network, name, names[-1], overrides or {})
        check(provider, recipe)
        payload = {
            "provider": str(provider.id),
            "names": {str(uuid.uuid4()): each for each in names},
            "recipe": recipe.model_dump(),
            "provision": provision,
        }
        access.audit("profile.launch", name, f"On {provider}: {', '.join(names)}")
        title = f"Launch {count} from {name} on {provider}"
        return submit(access.network, LAUNCH, title, payload, actor=access.actor)


def names_being_added(network: Network) -> set[str]:
    """By `node add` and by launches."""
    names: set[str] = set()
    for job in network.jobs.active().filter(kind__in=(ADD, LAUNCH)):
        names.update(job.payload.get("names", {}).values(), [job.payload["recipe"]["name"]])
    return names


def _free_names(network: Network, prefix: str, count: int) -> list[str]:
    """Jobs are read before nodes, so a name is seen even if its job ends in between."""
    taken = names_being_added(network)
    taken.update(network.nodes.values_list("name", flat=True))
    for provider in network.providers.all():
        taken.update(discovery.free(provider).values_list("name", flat=True))
    taken = {each.lower() for each in taken}
    names = (f"{prefix}-{number}" for number in counting(1))
    return list(islice((each for each in names if each.lower() not in taken), count))
