"""Adds a node. Pages, the API and commands all call this."""

import uuid

from django.db import transaction

from nodes.actions import provider_named
from nodes.groups.actions import check_names
from nodes.models import Provider
from nodes.provisioning.making import Recipe, faults
from nodes.provisioning.models import ADD
from project.errors import Refused
from project.jobs.control import submit
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Network, Role


def likely_providers(network: Network) -> list[Provider]:
    """Those that make real nodes, or if none does, the simulators."""
    makers = [each for each in network.providers.all() if each.driver != "servers"]
    return [each for each in makers if not each.is_simulated] or makers


def chosen_provider(network: Network, name: str | None) -> Provider:
    """With no name, the only likely one."""
    if name is not None:
        return provider_named(network, name)
    if len(found := likely_providers(network)) == 1:
        return found[0]
    raise Refused(f"Name a provider: {', '.join(map(str, network.providers.all()))}.")


def check(provider: Provider, recipe: Recipe) -> None:
    check_names(recipe.groups)
    if wrong := list(faults(provider, recipe)):
        raise Refused(" ".join(wrong))


def add_node(access: Access, provider: Provider, recipe: Recipe, *, provision: bool = True) -> Job:
    """The job's payload has the id that the node will have, under "node"."""
    access.require(Role.OPERATOR)
    check(provider, recipe)
    payload = {
        "provider": str(provider.id),
        "node": str(uuid.uuid4()),
        "recipe": recipe.model_dump(),
        "provision": provision,
    }
    title, subject = f"Add {recipe.name} on {provider}", f"add:{provider.id.hex}:{recipe.name}"
    with transaction.atomic():
        job = submit(access.network, ADD, title, payload, actor=access.actor, subject=subject)
        access.audit("node.add", recipe.name, f"On {provider}")
    return job
