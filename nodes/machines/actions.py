"""What a person can do to existing machines. Pages, the API and commands all call these."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied

from nodes.groups.actions import changing
from nodes.groups.references import LEASED, ON, resolve_one
from nodes.machines import formats, importing, logins, store
from nodes.machines.entries import Entry, Place, SignIn, check_address
from nodes.machines.importing import Import
from nodes.machines.listing import Listing
from nodes.machines.models import Lease, Login, Machine, endpoint
from nodes.models import HostKey, Node
from nodes.reach.doors import logins_of
from nodes.ssh import keys
from project.db import writing
from project.errors import Refused
from project.jobs.control import submit
from project.jobs.models import Job
from project.networks.access import Access
from project.networks.models import Role


def require_admin_of(access: Access, login: Login | None) -> None:
    access.require(Role.ADMIN)
    if login and login.allow_host and not access.is_site_admin:
        raise PermissionDenied(logins.ONLY_SITE_ADMIN)


def require_admin_of_each(access: Access, nodes: Sequence[Node]) -> None:
    """An imported machine takes the role that could have added it. Other nodes take none."""
    existing = [node.id for node in nodes if node.provider.driver == store.DRIVER]
    for login in Login.objects.filter(pk__in=existing).only("allow_host"):
        require_admin_of(access, login)


def named(access: Access, reference: str) -> Node:
    """One node. A leased machine, which references leave out, answers to its name here."""
    try:
        return resolve_one(access.network, reference)
    except Refused:
        provider, _, name = reference.rpartition(ON)
        leased = access.network.nodes.filter(name=name, status=LEASED)
        if len(found := leased.filter(provider__name=provider) if provider else leased) != 1:
            raise
        return found[0]


def takes_a_login(node: Node) -> bool:
    return node.is_its_own and not Lease.objects.filter(
        id=node.asset.outside_id if node.asset else ""
    )


def login_of(node: Node) -> Login:
    """A leased server's is that of its machine."""
    for login in logins_of([node.asset] if node.asset else []).values():
        return login
    raise Refused(f"{node} has no login of its own: Stackyard signs in with its management key.")


def _machine_of(access: Access, node: Node) -> Machine:
    machine = Machine.objects.filter(pk=node.id).first()
    require_admin_of(access, machine.login if machine else None)
    if machine is None:
        raise Refused(f"{node} is not one of the existing machines that were imported.")
    return machine


def preview(access: Access, asked: Import) -> importing.Preview:
    access.require(Role.ADMIN)
    smith = logins.Locksmith(access, asked, to_preview=True)
    return importing.preview(access, asked, formats.read(asked.source, asked.format), smith)


def add(
    access: Access, asked: Import, listing: Listing | None = None
) -> tuple[importing.Preview, list[Node]]:
    """All or nothing. No machine is contacted. A `listing` takes the place of the source."""
    access.require(Role.ADMIN)
    # A passphrase and a long source take their time, so outside the lock.
    smith = logins.Locksmith(access, asked)
    listing = listing or formats.read(asked.source, asked.format)
    with changing(access, Role.ADMIN):
        found = importing.preview(access, asked, listing, smith)
        nodes = importing.carry_out(access, found, leasable=asked.leasable)
        access.audit("node.import", found.provider.name, ", ".join(map(str, nodes)))
    return found, nodes


def try_logins(access: Access, nodes: Sequence[Node]) -> Job:
    """Signs in to each, and changes nothing there."""
    access.require(Role.OPERATOR)
    own = set(Login.objects.filter(pk__in=[n.id for n in nodes]).values_list("pk", flat=True))
    ids = [str(node.id if node.id in own else login_of(node).pk) for node in nodes]
    title = f"Test the sign-in to {nodes[0] if len(nodes) == 1 else f'{len(nodes):,} nodes'}"
    payload = {"logins": ids, "providers": list({str(node.provider_id) for node in nodes})}
    return submit(access.network, "sign-in", title[:300], payload, actor=access.actor)


@writing()
def accept_key(access: Access, node: Node, fingerprint: str) -> None:
    """Pins the new key that a test has met, on the machine or on its jump host."""
    access.require(Role.ADMIN)
    require_admin_of(access, login := login_of(node))
    jump = login.jump
    if jump and jump.shown_key and keys.fingerprint(jump.shown_key) == fingerprint:
        jump.host_key, jump.shown_key = jump.shown_key, ""
        jump.save()
        target = f"jump host {jump}"
    elif login.shown_key and keys.fingerprint(login.shown_key) == fingerprint:
        HostKey.objects.filter(pk=login.pk).update(key=login.shown_key, proven=False)
        target = login.asset.label
    else:
        raise Refused(f"The last test of {node} met no new key with that fingerprint.")
    Login.objects.filter(pk=login.pk).update(shown_key="", trouble="", tested_at=None)
    access.audit("node.accept_key", target, fingerprint)


def set_leasable(access: Access, node: Node, leasable: bool) -> None:
    """A lease that it has goes on."""
    Machine.objects.filter(pk=_machine_of(access, node).pk).update(leasable=leasable)
    access.audit("node.leasable", node.name, "yes" if leasable else "no")


@writing()
def release(access: Access, node: Node) -> None:
    """Says that what the last lease left on the machine may be seen by the next."""
    machine = _machine_of(access, node)
    if not Lease.objects.filter(machine=machine, state=Lease.State.ENDED).delete()[0]:
        raise Refused(f"{node} is not waiting for a release.")
    store.show_lease(machine.pk)
    access.audit("node.release", node.name)


@writing()
def set_login(access: Access, node: Node, sign_in: SignIn, address: str = "") -> Login:
    """Says how to sign in to a node that no stack made. With no address, it keeps its own."""
    before = Login.objects.filter(pk=node.id).first()
    require_admin_of(access, before)
    if not (node.asset and takes_a_login(node)):
        raise Refused(f"{node} belongs to a stack or is a lease, so it has no login of its own.")
    smith = logins.Locksmith(access, sign_in, before)
    usual = before.address if before else node.public_address or node.address
    with logins.about("address"):
        draft = smith.draft(Entry(node.name, Place(check_address(address or usual))))
    others = Login.objects.filter(asset__provider__network=access.network).exclude(pk=node.id)
    if same := logins.places(others).get(draft.place):
        raise logins.BadField("address", f"The node {same} is at that address and port already.")
    _refuse_unused(sign_in, smith, draft)
    draft.login.asset = node.asset
    logins.store([draft])
    if Machine.objects.filter(pk=node.id).exists():
        node.asset.refresh_from_db()
        store.describe(node.asset, node.provider, draft).save(force_update=True)
        node.asset.save()
    store.forget_unused_jump_hosts(access.network)
    access.audit("node.login", node.name, str(draft.login))
    return draft.login


def _refuse_unused(given: SignIn, smith: logins.Locksmith, draft: logins.Draft) -> None:
    jump = draft.jump
    if given.jump_private_key and not jump:
        raise logins.BadField("jump", "Name the jump host that the key is for.")
    told = draft.host_key or (jump and smith.known_hosts.key_of(jump.address, jump.port))
    if given.known_hosts.strip() and not told:
        where = endpoint(draft.login.address, draft.login.port)
        raise logins.BadField("known_hosts", f"This known_hosts has no key for {where}.")


def amend_login(access: Access, node: Node, changes: Mapping[str, Any]) -> Login:
    """As `set_login`, where what is not mentioned stays as it is."""
    before = Login.objects.filter(pk=node.id).first()
    given: dict[str, Any] = before.as_typed if before else {"user": node.user}
    if changes.get("key") or changes.get("private_key"):
        given.pop("certificate", None)
    given.update(changes)
    address = given.pop("address", "")
    return set_login(access, node, SignIn(**given), address)
