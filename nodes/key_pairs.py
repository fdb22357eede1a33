"""What a person can do to a network's SSH keys."""

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from nodes.models import KeyPair
from nodes.ssh.keys import fingerprint
from project.networks.access import Access
from project.networks.models import Role


def file_name(access: Access, key: KeyPair) -> str:
    return f"stackyard-{access.network}-{key}.key"


def listed(access: Access) -> QuerySet[KeyPair]:
    """Each with `is_pair`: whether Stackyard has its private half."""
    keys = KeyPair.objects.for_people().filter(network=access.network)
    return keys.defer("private_key").annotate(is_pair=Q(private_key__isnull=False))


def add(access: Access, name: str, public_key: str) -> KeyPair:
    """Takes what `PublicKeyForm` has checked."""
    access.require(Role.OPERATOR)
    key = access.network.key_pairs.create(name=name, public_key=public_key)
    access.audit("key.add", name, fingerprint(public_key))
    return key


def download(access: Access, pk: int) -> KeyPair:
    access.require(Role.OPERATOR)
    key = get_object_or_404(listed(access), pk=pk, private_key__isnull=False)
    access.audit("key.download", key.name)
    return key


def remove(access: Access, pk: int) -> KeyPair:
    access.require(Role.OPERATOR)
    key = get_object_or_404(listed(access), pk=pk, private_key__isnull=True)
    key.delete()
    access.audit("key.remove", key.name)
    return key
