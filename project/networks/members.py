"""Who is in a network, and with which role."""

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from project.errors import Refused
from project.networks import invitations, users
from project.networks.access import Access
from project.networks.models import Member, Network, Role

removed = Signal()
"""Sent with `access` and `user`, so that what the user holds in the network goes too."""


def listed(access: Access) -> QuerySet[Member]:
    return access.network.members.select_related("user").order_by("user__username")


@transaction.atomic
def set_role(access: Access, username: str, role: Role) -> Member:
    access.require(Role.ADMIN)
    before = listed(access).filter(user__username__iexact=username).first()
    user = before.user if before else users.named(username)
    if role < Role.ADMIN:
        _step_down(access, user.username)
    member, _ = access.network.members.update_or_create(user=user, defaults={"role": role})
    invitations.forget_ended()
    was = f", was {Role(before.role).word}" if before else ""
    access.audit("member.set", user.username, role.word + was)
    return member


@transaction.atomic
def remove(access: Access, member: Member) -> None:
    access.require(Role.ADMIN)
    _step_down(access, member.user.username)
    member.delete()
    invitations.forget_ended()
    removed.send(Member, access=access, user=member.user)
    access.audit("member.remove", member.user.username, f"was {Role(member.role).word}")


def _step_down(access: Access, username: str) -> None:
    if username == access.actor and not access.is_site_admin:
        raise Refused("Another admin must change your membership, so that one always remains.")
    # Locked, since two admins may be removing each other.
    network = Network.objects.select_for_update().get(pk=access.network.pk)
    admins = network.members.filter(role=Role.ADMIN, user__is_active=True)
    if list(admins.values_list("user__username", flat=True)) == [username]:
        raise Refused(f"{username} is the only admin of {network}. Make another one first.")
