"""The records of existing machines."""

import uuid
from collections.abc import Mapping

from nodes.assets.mirror import node_of
from nodes.drivers.kinds import Server
from nodes.machines import logins
from nodes.machines.models import THIS_MACHINE, JumpHost, Lease, Machine
from nodes.models import OWN, Asset, Node, Provider
from project.errors import Refused
from project.networks.models import Network

DRIVER = "servers"
PREFIX = "machine-"
"""Starts the outside id of a machine's own asset."""


def provider_of(network: Network, name: str = "") -> Provider:
    """The one of that name, or else the network's only one. A new one is not stored yet."""
    own = network.providers.filter(driver=DRIVER)
    found = network.providers.filter(name=name or DRIVER).first()
    if not name and len(own) == 1:
        return own[0]
    if found and found.driver != DRIVER:
        raise Refused(f"The provider {found} holds no existing machines. Name another.")
    if not found and (own if not name else name != DRIVER):
        choices = ", ".join(each.name for each in own) or "none yet"
        raise Refused(f"Name a provider of existing machines. This network has: {choices}.")
    return found or Provider(network=network, name=DRIVER, driver=DRIVER)


def enrol(provider: Provider, drafts: Mapping[str, logins.Draft], *, leasable: bool) -> list[Node]:
    """By the machines' names."""
    nodes = []
    for name, draft in drafts.items():
        draft.login.asset = _asset(provider, name)
        nodes.append(describe(draft.login.asset, provider, draft))
    Asset.objects.bulk_create(draft.login.asset for draft in drafts.values())
    Node.objects.bulk_create(nodes)
    logins.store(drafts.values())
    Machine.objects.bulk_create(Machine(login=x.login, leasable=leasable) for x in drafts.values())
    return nodes


def _asset(provider: Provider, name: str) -> Asset:
    own_id = uuid.uuid4()
    asset = Asset(
        id=own_id,
        provider=provider,
        owner=f"{OWN}{own_id}",
        label=name,
        state=Asset.State.READY,
        was_ready=True,
        outside_id=f"{PREFIX}{own_id.hex}",
    )
    asset.want(Server(name=name, image=None, flavor=""))
    return asset


def describe(asset: Asset, provider: Provider, draft: logins.Draft) -> Node:
    """Makes a machine's asset say what its login says, and gives its node. Stores neither."""
    asset.want(asset.spec.model_copy(update={"image": THIS_MACHINE if draft.is_here else None}))
    asset.facts |= {"address": draft.login.address, "user": draft.login.user}
    return node_of(asset, provider, str)


def is_leased(machine_id: uuid.UUID) -> bool:
    """Inside a transaction, in which it then stays as it is."""
    list(Machine.objects.select_for_update().filter(pk=machine_id))
    return Lease.objects.filter(machine=machine_id).exclude(state=Lease.State.ENDED).exists()


def show_lease(machine_id: uuid.UUID) -> None:
    """As the status of the machine's own node, in the transaction that changed the lease."""
    asset = Asset.objects.select_related("provider").get(id=machine_id)
    lease = Lease.objects.filter(machine=machine_id).first()
    asset.facts["lease"] = lease.status if lease else ""
    asset.save(update_fields=["facts"])
    Node.objects.filter(id=machine_id).update(status=node_of(asset, asset.provider, str).status)


def forget_unused_jump_hosts(network: Network) -> None:
    JumpHost.objects.filter(network=network, logins=None).delete()
