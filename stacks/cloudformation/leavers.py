"""A removed member's access keys are revoked, or they would work again on their return."""

from typing import Any

from django.contrib.auth.models import User
from django.dispatch import receiver

from project.networks import members
from project.networks.access import Access
from stacks.cloudformation import keys


@receiver(members.removed)
def _revoke_keys(access: Access, user: User, **_: Any) -> None:
    for key in keys.in_network(access).filter(user=user):
        keys.revoke(access, key)
