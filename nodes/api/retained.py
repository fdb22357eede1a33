"""The routes of what a provider holds for no stack."""

from datetime import datetime
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from typing_extensions import TypedDict

from nodes import actions
from nodes.api.providers import ONE, find_provider
from nodes.models import Asset
from project.api.paging import Page, Paging
from project.errors import Refused
from project.jobs.reports import Started, started
from project.networks.models import Role

router = Router(tags=["Providers"])


class RetainedReport(TypedDict):
    id: UUID
    kind: str
    label: str
    provider_id: str
    since: datetime


def _retained(asset: Asset) -> RetainedReport:
    return {
        "id": asset.id,
        "kind": asset.kind,
        "label": asset.label,
        "provider_id": asset.outside_id,
        "since": asset.since,
    }


@router.get(f"{ONE}/retained")
def list_retained(
    request: HttpRequest, network: str, provider: str, paging: Query[Paging]
) -> Page[RetainedReport]:
    """List what a provider holds for no stack.

    What a stack retained or left, and what states made.
    """
    return paging.of(actions.retained(find_provider(request, network, provider)[1]), _retained)


@router.delete(ONE + "/retained/{uuid:thing}")
def destroy_retained(
    request: HttpRequest, network: str, provider: str, thing: UUID, allow_data_loss: bool = False
) -> Started:
    """Destroy a thing that is in no stack.

    Any data in it goes too, so this needs `allow_data_loss`.
    """
    access, found = find_provider(request, network, provider)
    access.require(Role.OPERATOR)
    asset = get_object_or_404(actions.retained(found), pk=thing)
    if not allow_data_loss:
        raise Refused(f"This destroys the {asset} for good. Send allow_data_loss=true to go ahead.")
    return started(actions.remove_retained(access, asset))
