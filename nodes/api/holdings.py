"""The routes of a network's volumes and public addresses."""

from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

from django.http import HttpRequest
from ninja import Query, Router
from typing_extensions import TypedDict

from nodes.drivers import kinds
from nodes.groups.search import stack_names
from nodes.holdings import Holding, holdings, listed
from project.api import access_to
from project.api.paging import Page, Paging
from project.networks.access import Access

router = Router(tags=["Holdings"])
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
