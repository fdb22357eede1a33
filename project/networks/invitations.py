"""Links that make whoever holds one a member, once."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from project.errors import Conflict
from project.networks import users
from project.networks.access import Access
from project.networks.models import Invitation, Role, digest_of, new_secret

DAYS, MOST_DAYS = 7, 30


def create(access: Access, role: Role, note: str = "", days: int = DAYS) -> tuple[Invitation, str]:
    """Gives the link too, which cannot be had again."""
    access.require(Role.ADMIN)
    secret = new_secret()
    forget_ended()
    invitation = access.network.invitations.create(
        digest=digest_of(secret),
        role=role,
        note=note,
        invited_by=access.actor,
        expires_at=timezone.now() + timedelta(days=days),
    )
    access.audit("invitation.create", str(invitation), role.word)
    return invitation, settings.SITE_URL + reverse("join", args=[secret])


def pending(access: Access) -> QuerySet[Invitation]:
    access.require(Role.ADMIN)
    return _open().filter(network=access.network)


def revoke(access: Access, pk: int) -> None:
    invitation = get_object_or_404(pending(access), pk=pk)
    access.audit("invitation.revoke", str(invitation))
    invitation.delete()


def forget_ended() -> None:
    """Or a former admin's would work again when they, or a namesake, became an admin."""
    Invitation.objects.exclude(pk__in=_open()).delete()


def usable(secret: str) -> Invitation | None:
    return _open().filter(digest=digest_of(secret)).select_related("network").first()


def adds_nothing(invitation: Invitation, user: User) -> bool:
    members = invitation.network.members
    return user.is_superuser or members.filter(user=user, role__gte=invitation.role).exists()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Of two who come at once, only the one who deletes the row gets in."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Conflict("This invitation no longer works.")
    network, role = invitation.network, Role(invitation.role)
    network.members.update_or_create(user=user, defaults={"role": role})
    detail = f"{role.word}, invited by {invitation.invited_by}"
    Access(network, role, user.username).audit("invitation.accept", str(invitation), detail)


def _open() -> QuerySet[Invitation]:
    """Only while their maker is an admin, or a link that they kept would give the role back."""
    is_admin = Q(memberships__network=OuterRef("network"), memberships__role=Role.ADMIN)
    maker = User.objects.filter(
        is_admin | Q(is_superuser=True), username=OuterRef("invited_by"), is_active=True
    )
    vouched_for = Exists(maker) | Q(invited_by=users.SHELL)
    return Invitation.objects.filter(vouched_for, expires_at__gt=timezone.now())
