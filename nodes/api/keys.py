"""The routes of a network's SSH keys."""

from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from typing_extensions import TypedDict

from nodes import key_pairs
from nodes.forms import PublicKeyForm
from nodes.ssh.keys import fingerprint
from project.api import Done, access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.errors import Refused
from project.networks.models import Role

router = Router(tags=["Holdings"])
KEYS = "networks/{network}/keys"
KEY = KEYS + "/{int:key_id}"


class KeyReport(TypedDict):
    id: int
    name: str
    fingerprint: str
    public_key: str
    has_private_key: bool


class PrivateKey(TypedDict):
    file: str
    private_key: str


class NewKey(Body):
    name: str
    public_key: str


def _key(key: Any) -> KeyReport:
    return {
        "id": key.id,
        "name": key.name,
        "fingerprint": fingerprint(key.public_key),
        "public_key": key.public_key,
        "has_private_key": key.is_pair,
    }


@router.get(KEYS)
def list_keys(request: HttpRequest, network: str, paging: Query[Paging]) -> Page[KeyReport]:
    """List the SSH keys."""
    return paging.of(key_pairs.listed(access_to(request, network)), _key)


@router.post(KEYS)
def add_key(request: HttpRequest, network: str, body: NewKey) -> KeyReport:
    """Add an SSH key.

    Takes the public half only, in OpenSSH's format.
    """
    access = access_to(request, network)
    access.require(Role.OPERATOR)
    form = PublicKeyForm(body.model_dump(), access.network)
    if form.errors:
        raise Refused(" ".join(f"{name}: {said[0]}" for name, said in form.errors.items()))
    key = key_pairs.add(access, **form.cleaned_data)
    return _key(key_pairs.listed(access).get(pk=key.pk))


@router.post(f"{KEY}/download")
def download_private_key(request: HttpRequest, network: str, key_id: int) -> PrivateKey:
    """Get a private key.

    For operators, and audited. Only a pair that Stackyard made has a private half.
    """
    access = access_to(request, network)
    key = key_pairs.download(access, key_id)
    return {"file": key_pairs.file_name(access, key), "private_key": key.private_key}


@router.delete(KEY)
def remove_key(request: HttpRequest, network: str, key_id: int) -> Done:
    """Remove an SSH key.

    Only a key that was added can go. Nodes that have it keep it.
    """
    key_pairs.remove(access_to(request, network), key_id)
    return {}
