"""The routes of a network's volumes, public addresses and SSH keys."""

from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from django.http import HttpRequest
from ninja import Query, Router
from typing_extensions import TypedDict

from nodes import key_pairs
from nodes.drivers import kinds
from nodes.forms import PublicKeyForm
from nodes.groups.search import stack_names
from nodes.holdings import Holding, holdings, listed
from nodes.ssh.keys import fingerprint
from project.api import Done, access_to
from project.api.paging import Page, Paging
from project.api.reading import Body
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role

router = Router(tags=["Holdings"])
KEYS = "networks/{network}/keys"
KEY = KEYS + "/{int:key_id}"
Report = TypeVar("Report")


class Held(TypedDict):
    """`provider_id` is the provider's own id for it, and `label` its stack's name for it."""

    id: UUID
    provider: str
    provider_id: str
    status: str
    stack: str | None
    label: str
    node: str | None


class VolumeReport(Held):
    kind: str
    name: str
    size: int | None
    device: str


class AddressReport(Held):
    address: str | None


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


def _page(
    access: Access,
    paging: Paging,
    report: Callable[[Holding, Held], Report],
    *specs: type[kinds.Spec],
) -> Page[Report]:
    page, stacks = paging.rows(listed(access, *specs)), stack_names(access.network)
    items = [report(row, _held(row, stacks)) for row in holdings(access, page["items"])]
    return {"items": items, "next": page["next"]}


def _held(row: Holding, stacks: dict[str, str]) -> Held:
    return {
        "id": row.asset.id,
        "provider": row.asset.provider.name,
        "provider_id": row.asset.outside_id,
        "status": row.asset.state,
        "stack": stacks.get(row.owner),
        "label": row.asset.label,
        "node": row.node.name if row.node else None,
    }


def _volume(row: Holding, held: Held) -> VolumeReport:
    size = row.asset.facts.get("size")
    return {**held, "kind": row.asset.kind, "name": row.name, "size": size, "device": row.device}


def _address(row: Holding, held: Held) -> AddressReport:
    return {**held, "address": row.asset.facts.get("address")}


def _key(key: Any) -> KeyReport:
    return {
        "id": key.id,
        "name": key.name,
        "fingerprint": fingerprint(key.public_key),
        "public_key": key.public_key,
        "has_private_key": key.is_pair,
    }


@router.get("networks/{network}/volumes")
def list_volumes(request: HttpRequest, network: str, paging: Query[Paging]) -> Page[VolumeReport]:
    """List the volumes and snapshots.

    Newest first, with sizes in GiB. Those in no stack are made, attached, detached and deleted by
    running states.
    """
    return _page(access_to(request, network), paging, _volume, kinds.Volume, kinds.Snapshot)


@router.get("networks/{network}/addresses")
def list_addresses(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[AddressReport]:
    """List the public addresses.

    Newest first, with the node that each points at.
    """
    return _page(access_to(request, network), paging, _address, kinds.PublicAddress)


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
