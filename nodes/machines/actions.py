"""What a person can do to existing machines. Pages, the API and commands all call these."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from nodes.machines import logins, store
from nodes.machines.entries import Entry, Place, SignIn, check_address
from nodes.machines.models import Login, Machine
from nodes.models import Node
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role


def _require_admin_of(access: Access, login: Login | None) -> None:
    access.require(Role.ADMIN)
    if login and login.allow_host and not access.is_site_admin:
        raise PermissionDenied(logins.ONLY_SITE_ADMIN)


@transaction.atomic
def set_login(access: Access, node: Node, sign_in: SignIn, address: str = "") -> Login:
    """Says how to sign in to a node that no stack made. With no address, it keeps its own."""
    before = Login.objects.filter(pk=node.id).first()
    _require_admin_of(access, before)
    if not (node.is_its_own and node.asset):
        raise Refused(f"{node} belongs to a stack, which says how to sign in to it.")
    smith = logins.Locksmith(access, sign_in, before)
    usual = before.address if before else node.public_address or node.address
    with logins.about("address"):
        draft = smith.draft(Entry(node.name, Place(check_address(address or usual))))
    draft.login.asset = node.asset
    logins.store(draft)
    if Machine.objects.filter(pk=node.id).exists():
        store.describe(node.asset, node.provider, draft).save()
        node.asset.save()
    store.forget_unused_jump_hosts(access.network)
    access.audit("node.login", node.name, str(draft.login))
    return draft.login
