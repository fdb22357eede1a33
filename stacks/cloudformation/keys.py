"""Making and revoking access keys."""

import base64
import secrets

from django.contrib.auth.models import User
from django.db.models import QuerySet

from nodes.models import Provider
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import ApiToken, Network, Role
from stacks.cloudformation.models import AccessKey


def in_network(access: Access) -> QuerySet[AccessKey]:
    keys = AccessKey.objects.filter(provider__network=access.network)
    return keys.select_related("user", "provider").defer("secret")


def visible_to(access: Access) -> QuerySet[AccessKey]:
    """One's own. An admin sees everybody's."""
    keys = in_network(access)
    return keys if access.can_administer else keys.filter(user__username=access.actor)


def create(
    access: Access, user: User, provider: Provider, maker: ApiToken | None = None
) -> AccessKey:
    if not Network.objects.open_to(user).filter(id=access.network.id).exists():
        raise Refused(f"{user} is not a member of the network {access.network}.")
    key = AccessKey.objects.create(
        id="SYAK" + base64.b32encode(secrets.token_bytes(10)).decode(),
        secret=secrets.token_hex(20),
        user=user,
        provider=provider,
        maker=maker,
    )
    access.audit("access-key.create", key.id, f"for {user} at {provider}")
    return key


def revoke(access: Access, key: AccessKey) -> None:
    if key.user.username != access.actor:
        access.require(Role.ADMIN)
    access.audit("access-key.revoke", key.id, f"of {key.user}")
    key.delete()
