"""Which nodes an action must not be tried on."""

from uuid import UUID

from nodes.machines import store
from nodes.machines.models import THIS_MACHINE, Lease
from nodes.models import Asset, Node
from project.errors import Conflict, Refused
from project.jobs.models import Job

TAKEN_IN = "taken_in"
"""In the memo of a server that Stackyard discovered, and did not make."""


def is_existing(node: Node) -> bool:
    """A machine that was imported, or a lease of one."""
    return node.provider.driver == store.DRIVER


def is_imported(node: Node) -> bool:
    """It can only be forgotten. A lease is destroyed like any server, or it would never end."""
    return is_existing(node) and bool(node.asset and node.asset.outside_id.startswith(store.PREFIX))


def is_taken_in(node: Node) -> bool:
    return bool(node.asset and node.asset.memo.get(TAKEN_IN))


def refuse_existing(node: Node, what: str) -> None:
    if is_existing(node):
        raise Refused(f"{node} is an existing machine, which Stackyard cannot {what}.")


def refuse_this_machine(node: Node) -> None:
    """Also under the name of a stack that has leased it."""
    leased = Lease.objects.filter(id=node.asset.outside_id if node.asset else "")
    is_lent = is_existing(node) and leased.filter(machine__login__asset__node__image=THIS_MACHINE)
    if node.image == THIS_MACHINE or is_lent:
        raise Refused(f"{node} is the machine that Stackyard runs on, so it is never rebooted.")


def refuse_busy(*nodes: Node, but: UUID | None = None) -> None:
    """A stack's job stores its nodes whole, and may itself be stopping or replacing them."""
    owned = {node.owner: node for node in nodes if node.owner}
    rivals = Job.objects.active().filter(subject__in=owned).exclude(id__in=[but] if but else [])
    for subject, actor, title in rivals.values_list("subject", "actor", "title")[:1]:
        raise Conflict(f'{owned[subject]} is busy: {actor} is running "{title}". Wait for it.')


def refuse_unready(node: Node) -> None:
    if node.asset is None or node.asset.state != Asset.State.READY:
        raise Refused(f"{node} is {node.status}, so its provider cannot act on it.")


def refuse_held(*nodes: Node) -> None:
    for node in nodes:
        if not node.is_its_own:
            raise Refused(f"{node} belongs to a stack, and goes only through it.")
    if existing := {node.id: node for node in nodes if is_existing(node)}:
        for lease in Lease.objects.filter(machine__in=list(existing))[:1]:
            node = existing[lease.machine_id]
            raise Refused(f"{node} is leased. Delete its stack and release it first.")
